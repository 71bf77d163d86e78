import { convolve, deconvolve } from '@inferloom/graph/build/convolution';
import { add, cast, divide, multiply } from '@inferloom/graph/build/elementwise';
import { lengthOf, ofRank } from '@inferloom/graph/build/known';
import { transpose } from '@inferloom/graph/build/move';
import { alongAxis } from '@inferloom/graph/build/normalisation';
import { pool } from '@inferloom/graph/build/pooling';
import { reduce } from '@inferloom/graph/build/reduce';
import { reshape, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import type { Window } from '@inferloom/graph/build/window';
import { windowOn } from '@inferloom/graph/build/window';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { spanOf } from '@inferloom/graph/ops/windows';
import { activate } from './activations';
import {
  type Call,
  forRanks,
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
  const window = windowOn(x, kernel, {
    strides: options.integers('strides', isPool ? kernel : 1, rank),
    dilations: isPool ? [] : options.integers('dilation_rate', 1, rank),
    padding: padding === 'same' ? 'same_upper' : 'explicit',
  });
  if (padding !== 'causal') return window;
  return { ...window, slides: window.slides.map((slide) => ({ ...slide, before: spanOf(slide) - 1 })) };
}

/** Keras has [...kernel, a, b] where ONNX has [b, a, ...kernel]. */
function filtersOf(call: Call, kernel: Value): Value {
  if (call.savedBy.backend === 'theano') unsupported('a convolution that Theano trained, with its kernel reversed,');
  const rank = ofRank(kernel, spatialRank(call) + 2).shape.length;
  return transpose(kernel, [rank - 1, rank - 2, ...count(rank - 2)]);
}

/** Every convolution has its bias last, then its activation. */
const convolving =
  (work: (x: Value, call: Call, bias?: Value) => Value): Translator =>
  (call) => {
    // The weights have the number of filters, with a LoRA merged in.
    call.options.ignore('filters', 'lora_rank', 'lora_alpha');
    const bias = call.options.flag('use_bias', true) ? weightOf(call, -1) : undefined;
    return activate(
      withChannelsFirst(call, (x) => work(x, call, bias)),
      call,
    );
  };

function plain(x: Value, call: Call, bias?: Value): Value {
  return convolve(x, filtersOf(call, weightOf(call, 0)), readWindow(call, x), {
    group: call.options.integer('groups', 1),
    bias,
  });
}

function depthwise(x: Value, call: Call, bias?: Value): Value {
  // Keras 2 writes the options of a plain convolution too, and does not read them.
  call.options.ignore('groups');
  const [kernel, group] = [weightOf(call, 0), lengthOf(x, 1)];
  const shape = [...(kernel.shape.slice(0, -2) as number[]), 1, group * call.options.integer('depth_multiplier', 1)];
  return convolve(x, filtersOf(call, reshape(kernel, shape)), readWindow(call, x), { group, bias });
}

function separable(x: Value, call: Call, bias?: Value): Value {
  const reshapeAlong = depthwise(x, call);
  return convolve(
    reshapeAlong,
    filtersOf(call, weightOf(call, 1)),
    windowOn(reshapeAlong, count(spatialRank(call)).fill(1)),
    {
      bias,
    },
  );
}

function transposed(x: Value, call: Call, bias?: Value): Value {
  const { options } = call;
  if (options.integer('groups', 1) !== 1) unsupported('a transposed convolution with groups');
  const { slides, padding } = readWindow(call, x);
  const extras =
    options.get('output_padding') === undefined ? [] : options.integers('output_padding', 0, slides.length);
  const cuts = slides.map((slide, axis) => {
    const [span, extra] = [spanOf(slide), extras[axis]];
    if (padding === 'explicit') return { ...slide, after: -(extra ?? Math.max(0, slide.stride - span)) };
    const spare = extra === undefined ? span - slide.stride : 2 * (span >> 1) - extra;
    const before = Math.max(0, spare) >> 1;
    return { ...slide, before, after: spare - before };
  });
  const y = deconvolve(x, filtersOf(call, weightOf(call, 0)), { slides: cuts, padding: 'explicit' });
  return bias ? add(y, alongAxis(bias, y)) : y;
}

const pooling =
  (op: 'MaxPool' | 'AveragePool'): Translator =>
  (call) =>
    withChannelsFirst(call, (x) => pool(op, x, readWindow(call, x, true)));

const globalPooling =
  (op: 'ReduceMax' | 'ReduceMean'): Translator =>
  (call) => {
    const [rank, isFirst, keeps] = [spatialRank(call), isChannelsFirst(call), call.options.flag('keepdims')];
    const [x, axes] = [ofRank(inputOf(call), rank + 2), count(rank, isFirst ? 2 : 1)];
    const mask = op === 'ReduceMean' && rank === 1 ? maskOf(call) : undefined;
    if (!mask) return reduce(op, x, axes, keeps);
    const counted = unsqueeze(cast(mask, 'float32'), [isFirst ? 1 : 2]);
    return divide(reduce('ReduceSum', multiply(x, counted), axes, keeps), reduce('ReduceSum', counted, axes, keeps));
  };

export const CONVOLUTION: Translators = {
  ...forRanks('Conv#', convolving(plain)),
  ...forRanks('Conv#Transpose', convolving(transposed)),
  ...forRanks('DepthwiseConv#', convolving(depthwise), [1, 2]),
  ...forRanks('SeparableConv#', convolving(separable), [1, 2]),
  ...forRanks('MaxPooling#', pooling('MaxPool')),
  ...forRanks('AveragePooling#', pooling('AveragePool')),
  ...forRanks('GlobalMaxPooling#', globalPooling('ReduceMax')),
  ...forRanks('GlobalAveragePooling#', globalPooling('ReduceMean')),
};
