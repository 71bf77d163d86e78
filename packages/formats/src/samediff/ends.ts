import { failure, type GraphChoice, suggest } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import type { Document, Operation } from './document';

/** The part of a graph that runs. */
export interface Part {
  inputs: string[];
  outputs: string[];
  /** Each after those that it reads. */
  operations: Operation[];
}

/** The results that nothing reads, once all that follows from a label or a loss is left out. */
function lastResults({ operations, forTraining }: Document): string[] {
  const readers = new Map<string, Operation[]>();
  for (const operation of operations)
    for (const source of operation.sources)
      (readers.get(source) ?? readers.set(source, []).get(source))?.push(operation);
  const dropped = new Set(forTraining);
  const isDropped = ({ results }: Operation): boolean => dropped.has(results[0] as string);
  for (const name of dropped)
    for (const reader of readers.get(name) ?? []) for (const each of reader.results) dropped.add(each);
  const isLast = (name: string): boolean => !dropped.has(name) && (readers.get(name) ?? []).every(isDropped);
  return operations.flatMap(({ results }) => (results.every(isLast) ? results : []));
}

export function partOf(document: Document, { feeds = [], fetches }: GraphChoice = {}): Part {
  const { variables } = document;
  const stray = [...feeds, ...(fetches ?? [])].find((name) => !variables.has(name));
  if (stray !== undefined)
    throw failure(
      'invalid-config',
      `The graph has no variable "${stray}".`,
      suggest(stray, [...variables.keys()], 'variables'),
    );
  const outputs = [...new Set(fetches ?? lastResults(document))];
  if (outputs.length === 0) invalid('it computes nothing but a loss');

  const producers = new Map(document.operations.flatMap((each) => each.results.map((name) => [name, each] as const)));
  for (const name of feeds) producers.delete(name);
  const [reached, opened, operations] = [new Set<string>(), new Set<Operation>(), new Set<Operation>()];
  // With a stack of its own, since a network may be deeper than the call stack.
  const pending: (string | Operation)[] = [...outputs];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next !== 'string') {
      operations.add(next);
      continue;
    }
    reached.add(next);
    const producer = producers.get(next);
    if (!producer || opened.has(producer)) continue;
    opened.add(producer);
    for (const each of [producer, ...producer.sources]) pending.push(each);
  }
  const needed = [...variables.values()].filter(({ name, isPlaceholder }) => isPlaceholder && reached.has(name));
  return { inputs: [...new Set([...feeds, ...needed.map(({ name }) => name)])], outputs, operations: [...operations] };
}
