import { type ElementType, failure, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Dim, invalid, isKnown, unsupported, type Value, within } from '@inferloom/graph/build';
import { reshaped } from '../shapes';
import type { Document } from './document';
import { type Endpoint, endpointsOf } from './endpoints';
import { handlersFor } from './handlers';
import { Interpreter } from './interpreter';
import { nameOf, type Operation } from './network';
import { computedType } from './types';
import { attempt, checkTranslated, type GraphValue, isUntranslated, tensorIn } from './values';

export interface Model {
  document: Document;
  /** The value of a variable, by the name of its node. */
  variable(node: string): GraphValue;
  /** Of all its files. */
  bytes: number;
}

export type Port = Endpoint & { value: Value };

const rejectWrite = (node?: string): never => unsupported(`a variable that "${node}" changes at each run`);

function evaluate(
  { document: { network }, variable, bytes }: Model,
  feeds: Endpoint[],
  given: GraphValue[],
  fetches: Endpoint[],
): Value[] {
  const [parameters, results] = [feeds.map(({ source }) => [source]), fetches.map(({ source }) => source)];
  // Halves are computed as floats.
  const widened = given.map((each) => (!each.kind && each.type === 'float16' ? g.cast(each, 'float32') : each));
  const read = new Set<GraphValue>();
  function run(changed?: Map<GraphValue, string>): { values: GraphValue[]; interpreter: Interpreter } {
    const readVariable = (node: string): GraphValue => {
      const value = variable(node);
      read.add(value);
      return changed?.has(value) ? rejectWrite(changed.get(value)) : value;
    };
    const interpreter = new Interpreter(network, handlersFor(readVariable), new g.Budget(bytes));
    return {
      interpreter,
      values: interpreter.run({ nodes: network.nodes, parameters, results, effects: [] }, widened),
    };
  }
  // A write is harmless if no output reads that variable: Keras advances the seeds of dropout even at inference.
  const first = run();
  const { written } = first.interpreter;
  for (const [target, node] of written) if (!read.has(target) && !isUntranslated(target)) rejectWrite(node);
  const { values, interpreter } = written.size > 0 ? run(written) : first;
  checkTranslated(values);
  interpreter.checkAttributesRead();
  return values.map((each, at) =>
    within(`the output "${fetches[at]?.name}"`, () =>
      each.kind === 'dead' ? invalid('it is in a branch that is not taken') : tensorIn(each),
    ),
  );
}

/** `batch` is given to each input whose first length is free. An input that cannot be described fails only if read. */
function inputsFor(feeds: Endpoint[], shapes: ReadOptions['shapes'], batch?: Dim): GraphValue[] {
  return reshaped(feeds, shapes).map((shape, at) => {
    const { name, type: declared = 'float32' } = feeds[at] as Endpoint;
    const describe = (): Value => {
      const type: ElementType = declared === 'float16' ? declared : computedType(declared);
      if (!shape) {
        const remedy = `Give it one with "shapes", as in { "${name}": [null, 10] }, or [] for a scalar.`;
        throw failure('invalid-config', 'the file does not give its rank.', remedy);
      }
      return g.placeholder(type, shape, batch);
    };
    return attempt(() => within(`the input "${name}"`, describe));
  });
}

/** A tensor in the middle of a graph seldom declares its type and shape, but they follow from the placeholders. */
function completed(model: Model, feed: Endpoint): Endpoint {
  const { op, settings } = model.document.network.nodes.get(feed.source.node) as Operation;
  if ((feed.type && feed.shape) || op === 'Placeholder' || op === 'IteratorGetNext') return feed;
  const usual = endpointsOf(model.document, 'feeds');
  const found = attempt(() => evaluate(model, usual, inputsFor(usual, {}), [feed]));
  if (Array.isArray(found)) {
    const [{ type, shape }] = found as [Value];
    return { ...feed, type, shape: shape.map((dim) => (isKnown(dim) ? dim : null)) };
  }
  const { dtype, DstT, out_type: out, T } = settings;
  return { ...feed, type: feed.type ?? [dtype, DstT, out, T].find((each) => typeof each === 'string') };
}

export function translate(
  model: Model,
  { graph = {}, shapes }: ReadOptions,
  batch?: Dim,
): { inputs: Port[]; outputs: Port[] } {
  const { document } = model;
  const feeds = endpointsOf(document, 'feeds', graph.feeds).map((feed) => completed(model, feed));
  if (new Set(feeds.map(({ source }) => nameOf(source))).size < feeds.length)
    throw failure('invalid-config', 'two feeds are the same tensor.', 'Keep one.');
  const fetches = endpointsOf(document, 'fetches', graph.fetches, feeds);
  const remedy = 'Name them in "graph.feeds" and "graph.fetches".';
  if (fetches.length === 0) throw failure('invalid-config', 'no output follows from its inputs.', remedy);
  const given = inputsFor(feeds, shapes, batch);
  const results = evaluate(model, feeds, given, fetches);

  // What the config or a whole signature lists stays an input, even if nothing reads it.
  const isListed = graph.feeds || (document.signature && !graph.fetches);
  const read = new Set([...results, ...g.nodesFor(results).flatMap((node) => node.inputs)]);
  if (graph.feeds) checkTranslated(given);
  const inputs = feeds.flatMap((feed, at) => {
    const value = given[at] as GraphValue;
    return !isUntranslated(value) && (isListed || read.has(value as Value)) ? { ...feed, value: value as Value } : [];
  });
  const outputs = fetches.map((fetch, at) => {
    const value = results[at] as Value;
    const isHalf = fetch.type === 'float16' && value.type === 'float32';
    return { ...fetch, value: isHalf ? g.cast(value, 'float16') : value };
  });
  return { inputs, outputs };
}
