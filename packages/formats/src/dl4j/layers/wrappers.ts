import * as g from '@inferloom/graph/build';
import { unsupported, type Value } from '@inferloom/graph/build';
import type { Settings } from '../settings';
import { RECURRENT } from './recurrent';
import { type Context, type LayerTranslator, type LayerTranslators, same } from './translator';

/** Where each wrapper keeps its layer. */
export const WRAPPED_KEYS = ['underlying', 'layer', 'fwd', 'bwd'];

const wrapped = (settings: Settings): Settings =>
  settings.part(WRAPPED_KEYS.find((key) => settings.has(key)) ?? 'underlying');

function timeAxisOf(settings: Settings): number {
  if (WRAPPED_KEYS.some((key) => settings.has(key))) return timeAxisOf(wrapped(settings));
  return settings.isChannelsLast('rnnDataFormat') ? 1 : 2;
}

export function lastStep(x: Value, axis: number): Value {
  const step = g.slice(g.ofRank(x, 3), [{ axis, start: -1 }]);
  step.shape = x.shape.with(axis, 1);
  return g.squeeze(step, [axis]);
}

/** The last unmasked step is where the mask, summed from the end, first reaches 1. */
function lastUnmasked(x: Value, axis: number, mask: Value): Value {
  const left = g.cumSum(mask, 1, { reverse: true });
  const isLast = g.multiply(g.cast(g.equal(left, 1), 'float32'), mask);
  return g.reduce('ReduceSum', g.multiply(x, g.unsqueeze(isLast, [3 - axis])), [axis], false);
}

function bidirectional({ x, settings, inner }: Context): Value {
  const axis = timeAxisOf(settings);
  const forward = inner(settings.part('fwd'), x);
  const reversed = inner(settings.part('bwd'), g.reverse(g.ofRank(x, 3), [axis]));
  const isSequence = reversed.shape.length === 3;
  const backward = isSequence ? g.reverse(reversed, [axis]) : reversed;
  const mode = settings.choice('mode', ['CONCAT', 'ADD', 'MUL', 'AVERAGE']);
  if (mode === 'CONCAT') return g.concat([forward, backward], isSequence ? 3 - axis : 1);
  if (mode === 'MUL') return g.multiply(forward, backward);
  return mode === 'ADD' ? g.add(forward, backward) : g.multiply(g.add(forward, backward), 0.5);
}

function maskZeros({ x, settings, inner }: Context): Value {
  const layer = wrapped(settings);
  const axis = timeAxisOf(layer);
  // Through LastTimeStep, DL4J takes the mask along axis 1 whatever the layout.
  const cell = layer.type === 'LastTimeStep' && axis === 2 ? wrapped(layer) : layer;
  if (!Object.hasOwn(RECURRENT, cell.type)) unsupported(`a mask on this ${layer.type}`);
  const differs = g.not(g.equal(g.ofRank(x, 3), settings.number('maskingValue', 0)));
  return inner(layer, x, g.reduce('ReduceMax', g.cast(differs, 'float32'), [3 - axis], false));
}

function distribute({ x, settings, inner }: Context): Value {
  const isTimeSecond = settings.isChannelsLast('rnnDataFormat');
  const swapped = (each: Value): Value => (isTimeSecond ? each : g.transpose(each, g.leadingOrder(each, [0, 2])));
  const steps = swapped(g.ofRank(x, 3, 5));
  const done = inner(wrapped(settings), g.reshape(steps, g.shapeFrom(-1, g.lengthsFrom(steps, 2))));
  return swapped(g.reshape(done, g.shapeFrom(g.lengthsOf(steps, 0, 1), g.lengthsFrom(done, 1))));
}

const wrapper = (build: LayerTranslator['build']): LayerTranslator => ({
  inputShapes: (settings, _, inner) => inner(wrapped(settings), []),
  build,
});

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
  'FrozenLayer FrozenLayerWithBackprop': {
    inputShapes: (settings, after, inner) => inner(wrapped(settings), after),
    build: ({ x, settings, inner }) => inner(wrapped(settings), x),
  },
  'DropoutLayer MaskLayer': { inputShapes: same, build: ({ x }) => x },
};
