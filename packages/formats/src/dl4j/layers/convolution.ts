import { failure } from '@inferloom/core';
import type { Value, Window } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import { activate } from '../activations';
import { type Context, channels, inLayout, type LayerTranslator, type LayerTranslators } from './translator';
import { kernelOf, windowOf } from './window';

type Release = NonNullable<Context['savedWith']>;

interface ConvolutionContext extends Context {
  window: Window;
  kernel: number[];
  nIn: number;
  nOut: number;
  bias?: Value;
}

/** The bias comes before the filters. `work` is given a channels-first input. */
const convolution = (
  rank: number,
  formatKey: string,
  work: (context: ConvolutionContext) => Value,
): LayerTranslator => ({
  inputShapes: channels(rank, formatKey),
  build(context) {
    const { settings, parameters } = context;
    const [nIn, nOut] = [settings.count('nIn'), settings.count('nOut')];
    const bias = settings.flag('hasBias', true) ? parameters.take(nOut) : undefined;
    const result = inLayout(context, rank, formatKey, (x) => {
      const window = windowOf(x, settings);
      return work({ ...context, x, window, kernel: kernelOf(window), nIn, nOut, bias });
    });
    return activate(result, settings);
  },
});

const ordinary = ({ x, parameters, window, kernel, nIn, nOut, bias }: ConvolutionContext): Value =>
  g.convolve(x, parameters.take(nOut, nIn, ...kernel), window, { bias });

/** Which of two releases saved the file, where they write the same and order their weights differently. */
function releaseOf({ savedWith }: ConvolutionContext, earlier: Release, later: Release): Release {
  if (savedWith === earlier || savedWith === later) return savedWith;
  throw failure(
    'invalid-config',
    `DL4J 1.0.0-${earlier} and ${later} order this layer's weights differently, and the file does not say which saved it.`,
    `Set "savedWith" on the model to ${earlier}, or to ${later} for that and later releases.`,
  );
}

/**
 * From 1.0.0-M1 on, the same numbers are read as [kernel, inputs, outputs]. Only M2 and M2.1 leave a trace in the file,
 * and only what comes before beta7 lacks the layout's key.
 */
function convolution1d(context: ConvolutionContext): Value {
  const { x, settings, parameters, window, kernel, nIn, nOut, bias } = context;
  const isKernelFirst =
    settings.has('rnnDataFormat') &&
    (parameters.isVector || settings.integers('kernelSize')[1] !== 1 || releaseOf(context, 'beta7', 'M1') === 'M1');
  if (!isKernelFirst) return ordinary(context);
  return g.convolve(x, g.transpose(parameters.take(...kernel, nIn, nOut), [2, 1, 0]), window, { bias });
}

/** The kernel comes first from 1.0.0-beta3 on. The buffers tell every release apart but beta2 and beta3. */
function depthwiseLayer(context: ConvolutionContext): Value {
  const { allocation } = context.parameters;
  const isKernelFirst =
    allocation === 'LONG_SHAPE' ? releaseOf(context, 'beta2', 'beta3') === 'beta3' : allocation === 'MIXED_DATA_TYPES';
  return depthwise(context, isKernelFirst);
}

/** Filters of [multiplier, inputs, ...kernel] or, with `isKernelFirst`, of [...kernel, inputs, multiplier]. */
function depthwise(context: ConvolutionContext, isKernelFirst: boolean): Value {
  const { x, settings, parameters, window, kernel, nIn, bias } = context;
  const multiplier = settings.count('depthMultiplier', 1);
  const filters = isKernelFirst
    ? g.transpose(parameters.take(...kernel, nIn, multiplier), [2, 3, 0, 1])
    : g.transpose(parameters.take(multiplier, nIn, ...kernel), [1, 0, 2, 3]);
  return g.convolve(x, g.reshape(filters, [-1, 1, ...kernel]), window, { group: nIn, bias });
}

function separable(context: ConvolutionContext): Value {
  const { settings, parameters, nIn, nOut, bias } = context;
  const middle = depthwise({ ...context, bias: undefined }, false);
  const filters = parameters.take(nOut, nIn * settings.count('depthMultiplier', 1), 1, 1);
  return g.pointwise(middle, filters, bias);
}

function transposed({ x, parameters, window, kernel, nIn, nOut, bias }: ConvolutionContext): Value {
  const filters =
    kernel.length === 2
      ? parameters.take(nIn, nOut, ...kernel)
      : g.transpose(parameters.take(...kernel, nOut, nIn), [4, 3, 0, 1, 2]);
  return g.deconvolve(x, filters, window, { bias });
}

export const CONVOLUTIONS: LayerTranslators = {
  'Convolution1DLayer Convolution1D': convolution(3, 'rnnDataFormat', convolution1d),
  'ConvolutionLayer Convolution2D': convolution(4, 'cnn2dDataFormat', ordinary),
  Convolution3D: convolution(5, 'dataFormat', ordinary),
  DepthwiseConvolution2D: convolution(4, 'cnn2dDataFormat', depthwiseLayer),
  SeparableConvolution2D: convolution(4, 'cnn2dDataFormat', separable),
  Deconvolution2D: convolution(4, 'cnn2dDataFormat', transposed),
  Deconvolution3D: convolution(5, 'dataFormat', transposed),
};
