import * as g from '@inferloom/graph/build';
import { count, spanOf, unsupported, type Value, type Window } from '@inferloom/graph/build';
import { activate } from './activations';
import {
  type Call,
  inputOf,
  isChannelsFirst,
  maskOf,
  spatialRank,
  type Translator,
  type Translators,
  weightOf,
  withChannelsFirst,
} from './call';

function readWindow(call: Call, x: Value, isPool = false): Window {
  const [{ options }, rank] = [call, spatialRank(call)];
  const kernel = options.integers(isPool ? 'pool_size' : 'kernel_size', undefined, rank);
  const padding = options.choice('padding', ['valid', 'same', 'causal']);
  const window = g.windowOn(x, kernel, {
    strides: options.integers('strides', isPool ? kernel : 1, rank),
    dilations: isPool ? [] : options.integers('dilation_rate', 1, rank),
    padding: padding === 'same' ? 'same_upper' : 'explicit',
  });
  if (padding !== 'causal') return window;
  return { ...window, slides: window.slides.map((slide) => ({ ...slide, before: spanOf(slide) - 1 })) };
}

function filtersOf(call: Call, kernel: Value): Value {
  if (call.savedBy.backend === 'theano') unsupported('a convolution that Theano trained, with its kernel reversed,');
  return g.kernelLast(g.ofRank(kernel, spatialRank(call) + 2));
}

/** Every convolution has its bias last, then its activation. */
const convolving =
  (work: (x: Value, call: Call, bias?: Value) => Value): Translator =>
  (call) => {
    // The weights have the number of filters, with a LoRA merged in.
    call.options.ignore('filters', 'lora_rank', 'lora_alpha');
    const bias = call.options.flag('use_bias', true) ? weightOf(call, -1) : undefined;
    const convolved = withChannelsFirst(call, (x) => work(x, call, bias));
    return activate(convolved, call);
  };

function plain(x: Value, call: Call, bias?: Value): Value {
  const group = call.options.integer('groups', 1);
  return g.convolve(x, filtersOf(call, weightOf(call, 0)), readWindow(call, x), { group, bias });
}

function depthwise(x: Value, call: Call, bias?: Value): Value {
  // Keras 2 writes the options of a plain convolution too, and does not read them.
  call.options.ignore('groups');
  const [kernel, group] = [weightOf(call, 0), g.lengthOf(x, 1)];
  const shape = [...(kernel.shape.slice(0, -2) as number[]), 1, group * call.options.integer('depth_multiplier', 1)];
  return g.convolve(x, filtersOf(call, g.reshape(kernel, shape)), readWindow(call, x), { group, bias });
}

function separable(x: Value, call: Call, bias?: Value): Value {
  return g.pointwise(depthwise(x, call), filtersOf(call, weightOf(call, 1)), bias);
}

function transposed(x: Value, call: Call, bias?: Value): Value {
  const { options } = call;
  if (options.integer('groups', 1) !== 1) unsupported('a transposed convolution with groups');
  const { slides, padding } = readWindow(call, x);
  const extras = options.has('output_padding') ? options.integers('output_padding', 0, slides.length) : [];
  const cuts = slides.map((slide, axis) => {
    const [span, extra] = [spanOf(slide), extras[axis]];
    if (padding === 'explicit') return { ...slide, after: -(extra ?? Math.max(0, slide.stride - span)) };
    const spare = extra === undefined ? span - slide.stride : 2 * (span >> 1) - extra;
    const before = Math.max(0, spare) >> 1;
    return { ...slide, before, after: spare - before };
  });
  return g.deconvolve(x, filtersOf(call, weightOf(call, 0)), { slides: cuts, padding: 'explicit' }, { bias });
}

const pooling = (op: 'MaxPool' | 'AveragePool') => (call: Call) =>
  withChannelsFirst(call, (x) => g.pool(op, x, readWindow(call, x, true)));

const globalPooling =
  (op: 'ReduceMax' | 'ReduceMean'): Translator =>
  (call) => {
    const [rank, isFirst, keeps] = [spatialRank(call), isChannelsFirst(call), call.options.flag('keepdims')];
    const [x, axes] = [g.ofRank(inputOf(call), rank + 2), count(rank, isFirst ? 2 : 1)];
    const mask = op === 'ReduceMean' && rank === 1 ? maskOf(call) : undefined;
    if (!mask) return g.reduce(op, x, axes, keeps);
    const counted = g.unsqueeze(g.cast(mask, 'float32'), [isFirst ? 1 : 2]);
    return g.divide(
      g.reduce('ReduceSum', g.multiply(x, counted), axes, keeps),
      g.reduce('ReduceSum', counted, axes, keeps),
    );
  };

export const CONVOLUTION: Translators = {
  'Conv1D Conv2D Conv3D': convolving(plain),
  'Conv1DTranspose Conv2DTranspose Conv3DTranspose': convolving(transposed),
  'DepthwiseConv1D DepthwiseConv2D': convolving(depthwise),
  'SeparableConv1D SeparableConv2D': convolving(separable),
  'MaxPooling1D MaxPooling2D MaxPooling3D': pooling('MaxPool'),
  'AveragePooling1D AveragePooling2D AveragePooling3D': pooling('AveragePool'),
  'GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D': globalPooling('ReduceMax'),
  'GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D': globalPooling('ReduceMean'),
};
