import { add, apply, cast, compare, multiply } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { concat, lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { cumSum, reduce } from '@inferloom/graph/build/reduce';
import { reshape, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import type { Settings } from '../settings';
import { type Context, type LayerTranslator, type LayerTranslators, same } from './kind';
import { RECURRENT } from './recurrent';

/** Where each wrapper keeps its layer. */
export const WRAPPED_KEYS = ['underlying', 'layer', 'fwd', 'bwd'];

const wrapped = (settings: Settings): Settings =>
  settings.part(WRAPPED_KEYS.find((key) => settings.has(key)) ?? 'underlying');

function timeAxisOf(settings: Settings): number {
  if (WRAPPED_KEYS.some((key) => settings.has(key))) return timeAxisOf(wrapped(settings));
  return settings.isChannelsLast('rnnDataFormat') ? 1 : 2;
}

/** The length is known to stay, which a slice of a free axis cannot tell. */
export function backwards(x: Value, axis: number): Value {
  const result = slice(x, [{ axis, step: -1 }]);
  result.shape = x.shape;
  return result;
}

export function lastStep(x: Value, axis: number): Value {
  const step = slice(ofRank(x, 3), [{ axis, start: -1 }]);
  step.shape = x.shape.with(axis, 1);
  return squeeze(step, [axis]);
}

/** The last step that counts is the one with no other from there on. */
function lastUnmasked(x: Value, axis: number, mask: Value): Value {
  const left = cumSum(mask, 1, { reverse: true });
  const isLast = multiply(cast(compare('Equal', left, 1), 'float32'), mask);
  return reduce('ReduceSum', multiply(x, unsqueeze(isLast, [3 - axis])), [axis], false);
}

function bidirectional({ x, settings, inner }: Context): Value {
  const axis = timeAxisOf(settings);
  const forward = inner(settings.part('fwd'), x);
  const reversed = inner(settings.part('bwd'), backwards(ofRank(x, 3), axis));
  const isSequence = reversed.shape.length === 3;
  const backward = isSequence ? backwards(reversed, axis) : reversed;
  const mode = settings.choice('mode', ['CONCAT', 'ADD', 'MUL', 'AVERAGE']);
  if (mode === 'CONCAT') return concat([forward, backward], isSequence ? 3 - axis : 1);
  if (mode === 'MUL') return multiply(forward, backward);
  return mode === 'ADD' ? add(forward, backward) : multiply(add(forward, backward), 0.5);
}

function maskZeros({ x, settings, inner }: Context): Value {
  const layer = wrapped(settings);
  const axis = timeAxisOf(layer);
  // Through LastTimeStep, DL4J takes the mask along axis 1 whatever the layout.
  const cell = layer.type === 'LastTimeStep' && axis === 2 ? wrapped(layer) : layer;
  if (!Object.hasOwn(RECURRENT, cell.type)) unsupported(`a mask on this ${layer.type}`);
  const differs = apply('Not', [compare('Equal', ofRank(x, 3), settings.number('maskingValue', 0))]);
  return inner(layer, x, reduce('ReduceMax', cast(differs, 'float32'), [3 - axis], false));
}

function distribute({ x, settings, inner }: Context): Value {
  const isTimeSecond = settings.isChannelsLast('rnnDataFormat');
  const swapped = (each: Value): Value =>
    isTimeSecond ? each : transpose(each, [0, 2, 1, ...count(each.shape.length - 3, 3)]);
  const after = (each: Value, axis: number): Value => lengthsOf(each, ...count(each.shape.length - axis, axis));
  const steps = swapped(ofRank(x, 3, 5));
  const done = inner(wrapped(settings), reshape(steps, shapeFrom(-1, after(steps, 2))));
  return swapped(reshape(done, shapeFrom(lengthsOf(steps, 0, 1), after(done, 1))));
}

const wrapper = (build: LayerTranslator['build']): LayerTranslator => ({
  inputShapes: (settings, _, inner) => inner(wrapped(settings), []),
  build,
});

const frozen: LayerTranslator = {
  inputShapes: (settings, after, inner) => inner(wrapped(settings), after),
  build: ({ x, settings, inner }) => inner(wrapped(settings), x),
};

const identity: LayerTranslator = { inputShapes: same, build: ({ x }) => x };

export const WRAPPERS: LayerTranslators = {
  Bidirectional: wrapper(bidirectional),
  LastTimeStep: wrapper(({ x, settings, mask, inner }) => {
    const [layer, axis] = [wrapped(settings), timeAxisOf(settings)];
    if (layer.type === 'MaskZeroLayer') unsupported('a LastTimeStep around a MaskZeroLayer');
    return mask ? lastUnmasked(inner(layer, x, mask), axis, mask) : lastStep(inner(layer, x), axis);
  }),
  MaskZeroLayer: wrapper(maskZeros),
  TimeDistributed: {
    inputShapes: (settings, _, inner) =>
      inner(wrapped(settings), []).map((shape) =>
        shape.toSpliced(settings.isChannelsLast('rnnDataFormat') ? 1 : 2, 0, null),
      ),
    build: distribute,
  },
  FrozenLayer: frozen,
  FrozenLayerWithBackprop: frozen,
  DropoutLayer: identity,
  MaskLayer: identity,
};
