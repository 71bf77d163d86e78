import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import { activate } from '../activations';
import {
  anyOfRank,
  type Context,
  channels,
  type LayerTranslator,
  type LayerTranslators,
  rows,
  same,
} from './translator';

const layerNorm = (x: Value, gain: Value): Value => g.multiply(g.standardise(x, [-1], 1e-24), gain);

function weightsOf({ settings, parameters }: Context, hasBias = true): { weights: Value; bias?: Value } {
  const size = settings.count('nOut');
  const weights = parameters.take(size, settings.count('nIn'));
  return { weights, bias: settings.flag('hasBias', hasBias) ? parameters.take(size) : undefined };
}

function isFromChannelsLast({ node }: Value): boolean {
  let source = node?.op === 'Reshape' ? node : undefined;
  while (source && !/Transpose|Conv|Pool|Gemm|MatMul/.test(source.op)) source = source.inputs[0]?.node;
  return source?.op === 'Transpose';
}

/** Along the last axis. */
function dense(x: Value, context: Context): Value {
  const { settings, parameters } = context;
  const { weights, bias } = weightsOf(context);
  // `sinkTransposes` can reorder the rows of a plain product, for a channels-last map that was flattened.
  const product = isFromChannelsLast(x) ? g.matMul(x, g.swapLast(weights)) : g.matMul(x, weights, true);
  const scaled = settings.flag('hasLayerNorm') ? layerNorm(product, parameters.take(settings.count('nOut'))) : product;
  return activate(bias ? g.add(scaled, bias) : scaled, settings);
}

/** A dense layer, followed in the file by parameters that only training reads. */
const denseWith = (...unread: string[]): LayerTranslator => ({
  inputShapes: rows,
  build(context) {
    const result = dense(g.ofRank(context.x, 2), context);
    if (unread.length > 0) context.parameters.take(...unread.map((key) => context.settings.count(key)));
    return result;
  },
});

/** Works on the channels of each pixel or step. */
function onFeatures({ x, settings }: Context, rank: number, formatKey: string, work: (x: Value) => Value): Value {
  g.ofRank(x, rank);
  return settings.isChannelsLast(formatKey) ? work(x) : g.channelsFirst(work(g.channelsLast(x)));
}

const loss = (rank: number, formatKey: string): LayerTranslator => ({
  inputShapes: () => [anyOfRank(rank)],
  build: (context) => onFeatures(context, rank, formatKey, (x) => activate(x, context.settings)),
});

function lookUp(indices: Value, context: Context, hasBias: boolean): Value {
  const { weights, bias } = weightsOf(context, hasBias);
  // ONNX would count a negative index from the end, where DL4J refuses it.
  const checked = g.where(g.lessEqual(indices, -1), 2 * context.settings.count('nIn'), indices);
  const found = g.gather(g.swapLast(weights), g.cast(checked, 'int32'), 0);
  return bias ? g.add(found, bias) : found;
}

export const DENSE: LayerTranslators = {
  'DenseLayer OutputLayer': denseWith(),
  CenterLossOutputLayer: denseWith('nOut', 'nIn'),
  AutoEncoder: denseWith('nIn'),
  RnnOutputLayer: {
    inputShapes: channels(3, 'rnnDataFormat'),
    build: (context) => onFeatures(context, 3, 'rnnDataFormat', (x) => dense(x, context)),
  },
  ElementWiseMultiplicationLayer: {
    inputShapes: rows,
    build({ x, settings, parameters }) {
      const size = settings.count('nIn');
      return activate(g.add(g.multiply(g.ofRank(x, 2), parameters.take(size)), parameters.take(size)), settings);
    },
  },
  EmbeddingLayer: {
    inputShapes: () => [[null, 1]],
    build: (context) => activate(lookUp(g.squeeze(g.ofRank(context.x, 2), [1]), context, true), context.settings),
  },
  EmbeddingSequenceLayer: {
    inputShapes(settings) {
      const time = settings.flag('inferInputLength') ? null : settings.count('inputLength', 1);
      return [
        [null, time],
        [null, 1, time],
      ];
    },
    build(context) {
      const { x, settings } = context;
      const steps = lookUp(x.shape.length === 3 ? g.squeeze(x, [1]) : g.ofRank(x, 2), context, false);
      return activate(settings.isChannelsLast('outputFormat') ? steps : g.channelsFirst(steps), settings);
    },
  },
  'ActivationLayer LossLayer': { inputShapes: same, build: ({ x, settings }) => activate(x, settings) },
  RnnLossLayer: loss(3, 'rnnDataFormat'),
  CnnLossLayer: loss(4, 'format'),
  Cnn3DLossLayer: loss(5, 'dataFormat'),
};
