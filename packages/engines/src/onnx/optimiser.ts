// Turns off the rewrites of ONNX Runtime's that change a model's results by more than rounding.

import { reasonOf } from '@inferloom/core';
import { toOnnxFile } from '@inferloom/formats/onnx/write';
import type { Graph } from '@inferloom/graph/graph';
import type { GraphModel, OnnxFile } from '@inferloom/graph/model';
import { hasNode } from '@inferloom/graph/nodes';
import { unshareInt8 } from '@inferloom/graph/passes/unshare-int8';

/** Entries for a session's `extra`. */
type Settings = Record<string, string>;

/** A node of another domain may be a function of the model's, with a pool inside. */
const mayHaveMaxPool = (graph: Graph): boolean =>
  hasNode(graph, ({ op, domain }) => op === 'MaxPool' || Boolean(domain));

function settingsFor(graph: Graph): Settings {
  const disabled = [
    // It rounds float weights to int8 where a layer lies between quantised ones.
    'WeightBiasQuantization',
    // It makes a Pad into a MaxPool's own padding, which is not zeros. Before a convolution it is right, and faster.
    ...(mayHaveMaxPool(graph) ? ['Pad_Fusion'] : []),
  ];
  return {
    'optimization.disable_specified_optimizers': disabled.join(';'),
    // By default, a product with quantised weights rounds its float input to int8 too.
    'session.qdq_matmulnbits_accuracy_level': '1',
    // It makes two roundings in a row into one, on a grid that is neither's.
    'session.disable_double_qdq_remover': '1',
  };
}

/**
 * On x86 without VNNI, sums of uint8 × int8 products saturate. This has ONNX Runtime convert weights beyond ±64 to
 * uint8 there, which is exact, but which it fails at in two kinds of model.
 */
const UNSATURATED = { 'session.x64quantprecision': '1' };

export function createExact<Session>(
  model: GraphModel,
  create: (file: OnnxFile, settings: Settings) => Promise<Session>,
): Promise<Session> {
  const [file, settings] = [toOnnxFile(model), settingsFor(model.graph)];
  const after = (complaint: string, retry: () => Promise<Session>) => (thrown: unknown) =>
    reasonOf(thrown).includes(complaint) ? retry() : Promise.reject(thrown);
  // The conversion fails on a weight that two nodes share.
  const unshared = after('AddInitializedOrtValue', () =>
    create(toOnnxFile({ ...model, graph: unshareInt8(model.graph) }), { ...settings, ...UNSATURATED }),
  );
  // It has no kernel for int8 × uint8, and int8 × int8 is exact as it is.
  const unconverted = after('Failed to find kernel', () => create(file, settings));
  return create(file, { ...settings, ...UNSATURATED })
    .catch(unshared)
    .catch(unconverted);
}
