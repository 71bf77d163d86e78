import type { ModelFiles, ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { isKnown, type Remedies, unknown, unsupported, type Value, within } from '@inferloom/graph/build';
import type { GraphModel } from '@inferloom/graph/model';
import { keepsItemsApart } from '../batch';
import type { ReadModel } from '../format';
import { openCheckpoint } from './checkpoint';
import { readDocument } from './document';
import { findSaved } from './restore';
import { type Model, type Port, translate } from './translate';
import { attempt } from './values';

const REMEDIES: Partial<Remedies> = {
  'unsupported-model':
    'See docs/reference/formats/tensorflow.md for what is. With "graph.feeds" and "graph.fetches", the rest of the graph can run.',
};

/** Translates a frozen graph, or a SavedModel given its saved_model.pb. */
export async function readTensorFlow(files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const inFile = <T>(work: () => T): T => within(files.address, work, REMEDIES);
  const document = inFile(() => readDocument(files.bytes, options.graph ?? {}));
  const { network, restore } = document;
  const saved = restore ? inFile(() => findSaved(network, restore, files.bytes.length)) : undefined;
  const checkpoint = saved?.size ? await openCheckpoint(files) : undefined;

  const values = new Map<string, Value>();
  function variable(node: string): Value {
    const place = saved?.get(node);
    if (!place || !checkpoint) return unsupported('a variable that is neither frozen nor in a SavedModel');
    return values.get(node) ?? (values.set(node, checkpoint.read(place.key, place.slice)).get(node) as Value);
  }
  const model = { document, variable, bytes: files.bytes.length + (checkpoint?.bytes ?? 0) };
  return { runnable: inFile(() => runnableFor(model, options)) };
}

function runnableFor(model: Model, options: ReadOptions): GraphModel {
  const { inputs, outputs } = translate(model, options);
  // TensorFlow lets an output have an input's name, which ONNX does only for the very same tensor.
  const fed = new Map(inputs.map(({ name, value }) => [name, value]));
  const named = outputs.map((output) =>
    (fed.get(output.name) ?? output.value) === output.value ? output : renamed(output),
  );
  const runnable = g.buildModel(inputs, g.sinkTransposes(named));
  if (inputs.length > 1 && inputs.every(({ value }) => value.shape.length > 0 && !isKnown(value.shape[0])))
    runnable.batched = takesBatches(model, options);
  return runnable;
}

const renamed = (port: Port): Port => ({ ...port, name: `${port.name}_output`, aliases: [port.name, ...port.aliases] });

/**
 * No file says that its inputs share a first length, so the translation assumes nothing. This tries one in which they
 * do.
 */
function takesBatches(model: Model, options: ReadOptions): boolean {
  const batch = unknown();
  const trial = attempt(() => translate(model, options, batch));
  return 'outputs' in trial && keepsItemsApart(trial.outputs, batch);
}
