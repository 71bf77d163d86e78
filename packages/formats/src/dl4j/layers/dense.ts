import { add, cast, compare, multiply, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { channelsFirst, channelsLast } from '@inferloom/graph/build/layout';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { gather } from '@inferloom/graph/build/move';
import { standardise } from '@inferloom/graph/build/normalisation';
import { squeeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { activate } from '../activations';
import { anyOfRank, type Context, channels, type LayerTranslator, type LayerTranslators, rows, same } from './kind';

const layerNorm = (x: Value, gain: Value): Value => multiply(standardise(x, [-1], 1e-24), gain);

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
  const product = isFromChannelsLast(x) ? matMul(x, swapLast(weights)) : matMul(x, weights, true);
  const scaled = settings.flag('hasLayerNorm') ? layerNorm(product, parameters.take(settings.count('nOut'))) : product;
  return activate(bias ? add(scaled, bias) : scaled, settings);
}

/** A dense layer, followed in the file by parameters that only training reads. */
const denseWith = (...unread: string[]): LayerTranslator => ({
  inputShapes: rows,
  build(context) {
    const result = dense(ofRank(context.x, 2), context);
    if (unread.length > 0) context.parameters.take(...unread.map((key) => context.settings.count(key)));
    return result;
  },
});

/** Works on the channels of each pixel or step. */
function onFeatures({ x, settings }: Context, rank: number, formatKey: string, work: (x: Value) => Value): Value {
  ofRank(x, rank);
  return settings.isChannelsLast(formatKey) ? work(x) : channelsFirst(work(channelsLast(x)));
}

const loss = (rank: number, formatKey: string): LayerTranslator => ({
  inputShapes: () => [anyOfRank(rank)],
  build: (context) => onFeatures(context, rank, formatKey, (x) => activate(x, context.settings)),
});

function lookUp(indices: Value, context: Context, hasBias: boolean): Value {
  const { weights, bias } = weightsOf(context, hasBias);
  // ONNX would count a negative index from the end, where DL4J refuses it.
  const checked = where(compare('LessOrEqual', indices, -1), 2 * context.settings.count('nIn'), indices);
  const found = gather(swapLast(weights), cast(checked, 'int32'), 0);
  return bias ? add(found, bias) : found;
}

const activation: LayerTranslator = { inputShapes: same, build: ({ x, settings }) => activate(x, settings) };

export const DENSE: LayerTranslators = {
  DenseLayer: denseWith(),
  OutputLayer: denseWith(),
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
      return activate(add(multiply(ofRank(x, 2), parameters.take(size)), parameters.take(size)), settings);
    },
  },
  EmbeddingLayer: {
    inputShapes: () => [[null, 1]],
    build: (context) => activate(lookUp(squeeze(ofRank(context.x, 2), [1]), context, true), context.settings),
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
      const steps = lookUp(x.shape.length === 3 ? squeeze(x, [1]) : ofRank(x, 2), context, false);
      return activate(settings.isChannelsLast('outputFormat') ? steps : channelsFirst(steps), settings);
    },
  },
  ActivationLayer: activation,
  LossLayer: activation,
  RnnLossLayer: loss(3, 'rnnDataFormat'),
  CnnLossLayer: loss(4, 'format'),
  Cnn3DLossLayer: loss(5, 'dataFormat'),
};
