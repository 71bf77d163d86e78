import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { count, invalid, mayEqual, show, type Value } from '@inferloom/graph/build';
import type { Shape } from '../../shapes';
import type { Settings } from '../settings';
import { anyOfRank, type Context, type LayerTranslator, type LayerTranslators } from './translator';

/** The lengths of one item's map. They are 0 where DL4J finds them at the first run. */
function mapOf(settings: Settings, isChannelsLast = false): number[] {
  const keys = [...(settings.has('inputDepth') ? ['inputDepth'] : []), 'inputHeight', 'inputWidth'];
  const [space, channels] = [keys.map((key) => settings.count(key)), settings.count('numChannels')];
  return isChannelsLast ? [...space, channels] : [channels, ...space];
}

const storedMap = (settings: Settings): number[] =>
  mapOf(settings, settings.isChannelsLast('format') || !settings.flag('isNCDHW', settings.flag('ncdhw', true)));
const batchOf = (lengths: number[]): Shape => [null, ...lengths.map((length) => length || null)];

function flatten(x: Value, map: number[]): Value {
  if (x.shape.length === 2) return x;
  const fits = map.every((length, at) => !length || mayEqual(length, x.shape[at + 1]));
  if (!fits || x.shape.length !== map.length + 1) invalid(`it takes maps of [${map}], and is given ${show(x.shape)}`);
  return g.reshape(x, [0, sizeOf(map) || -1]);
}

/** Makes a row of each step. All the items' first steps come first. */
function foldTime({ x, settings }: Context): Value {
  const steps = g.transpose(g.ofRank(x, 3), settings.isChannelsLast('rnnDataFormat') ? [1, 0, 2] : [2, 0, 1]);
  return g.reshape(steps, g.shapeFrom(-1, g.lengthsOf(steps, 2)));
}

function unfoldTime(rows: Value, { settings, fed }: Context): Value {
  const [first] = fed.values();
  const steps = g.reshape(g.ofRank(rows, 2), g.shapeFrom(-1, g.lengthsOf(first as Value, 0), g.lengthsOf(rows, 1)));
  return g.transpose(steps, settings.isChannelsLast('rnnDataFormat') ? [1, 0, 2] : [1, 2, 0]);
}

const sequenceOf = (settings: Settings, features: number | null | undefined): Shape[] => [
  anyOfRank(3).with(settings.isChannelsLast('rnnDataFormat') ? 2 : 1, features ?? null),
];

const flattening: LayerTranslator = {
  inputShapes: (settings) => [batchOf(storedMap(settings)), batchOf([sizeOf(storedMap(settings))])],
  build: ({ x, settings }) => flatten(x, storedMap(settings)),
};

const unflattening: LayerTranslator = {
  inputShapes: (settings) => [batchOf([sizeOf(storedMap(settings))]), batchOf(storedMap(settings))],
  build: ({ x, settings }) => (x.shape.length > 3 ? x : g.reshape(g.ofRank(x, 2), [0, ...storedMap(settings)])),
};

/** Without the batch. */
const kerasShape = (settings: Settings, key: string): number[] =>
  settings.integers(key).slice(Number(settings.flag('hasMiniBatchDimension')));

export const PREPROCESSORS: LayerTranslators = {
  'CnnToFeedForwardPreProcessor Cnn3DToFeedForwardPreProcessor': flattening,
  'FeedForwardToCnnPreProcessor FeedForwardToCnn3DPreProcessor': unflattening,
  RnnToFeedForwardPreProcessor: {
    inputShapes: (settings, [after]) => [...sequenceOf(settings, after?.[1]), [null, after?.[1] ?? null]],
    build: (context) => (context.x.shape.length === 2 ? context.x : foldTime(context)),
  },
  FeedForwardToRnnPreProcessor: {
    inputShapes: (settings, [after]) => [[null, after?.[settings.isChannelsLast('rnnDataFormat') ? 2 : 1] ?? null]],
    build: (context) => unfoldTime(context.x, context),
  },
  RnnToCnnPreProcessor: {
    inputShapes: (settings) => sequenceOf(settings, sizeOf(mapOf(settings))),
    build: (context) => g.reshape(foldTime(context), [0, ...mapOf(context.settings)]),
  },
  CnnToRnnPreProcessor: {
    inputShapes: (settings) => [batchOf(mapOf(settings))],
    build: (context) => unfoldTime(flatten(context.x, mapOf(context.settings)), context),
  },
  ComposableInputPreProcessor: {
    inputShapes: (settings, after, inner) =>
      settings.parts('inputPreProcessors').reduceRight((shapes, each) => inner(each, shapes), after),
    build: ({ x, settings, inner }) =>
      settings.parts('inputPreProcessors').reduce((value, each) => inner(each, value), x),
  },

  // The Keras importer adds these.
  TensorFlowCnnToFeedForwardPreProcessor: {
    inputShapes: (settings) => [batchOf(mapOf(settings))],
    build: ({ x, settings }) => (x.shape.length === 2 ? x : flatten(g.channelsLast(x), mapOf(settings, true))),
  },
  KerasFlattenRnnPreprocessor: {
    inputShapes: () => [anyOfRank(3)],
    build: ({ x, settings }) => g.reshape(x, [0, settings.count('depth') * settings.count('tsLength')]),
  },
  ReshapePreprocessor: {
    inputShapes: (settings) => [batchOf(kerasShape(settings, 'inputShape').map((length) => Math.max(0, length)))],
    build: ({ x, settings }) => g.reshape(x, [0, ...kerasShape(settings, 'targetShape')]),
  },
  PermutePreprocessor: {
    inputShapes: (settings) => [anyOfRank(new Set([0, ...settings.integers('permutationIndices')]).size)],
    build({ x, settings }) {
      const order = settings.integers('permutationIndices');
      return g.transpose(x, [...count(x.shape.length - order.length), ...order]);
    },
  },
};
