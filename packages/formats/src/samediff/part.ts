import { failure, type GraphChoice, suggest } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid } from '@inferloom/graph/build';
import { groupBy } from '../tables';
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
  const readers = groupBy(operations, ({ sources }) => sources);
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
  if (stray !== undefined) {
    const remedy = suggest(stray, [...variables.keys()], 'variables');
    throw failure('invalid-config', `The graph has no variable "${stray}".`, remedy);
  }
  const outputs = [...new Set(fetches ?? lastResults(document))];
  if (outputs.length === 0) invalid('it computes nothing but a loss');

  const producers = new Map(document.operations.flatMap((each) => each.results.map((name) => [name, each] as const)));
  for (const name of feeds) producers.delete(name);
  const producersOf = (names: string[]): Operation[] => names.flatMap((name) => producers.get(name) ?? []);
  const operations = [...g.sourcesFirst(producersOf(outputs), ({ sources }) => producersOf(sources))];
  const reached = new Set([...outputs, ...operations.flatMap(({ sources }) => sources)]);
  const needed = [...variables.values()].filter(({ name, isPlaceholder }) => isPlaceholder && reached.has(name));
  return { inputs: [...new Set([...feeds, ...needed.map(({ name }) => name)])], outputs, operations };
}
