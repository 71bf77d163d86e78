import { choice, count } from '@inferloom/core';
import * as z from 'zod/mini';
import { nonEmpty, tensorsOf } from '../builder';
import { dataType, ELEMENT_TYPES } from '../element-types';
import { anything, flag, type Section, text, words } from '../section';
import { ofType, stepType } from './flow';

const KEYS = {
  config: anything,
  keys: words,
  outputNames: words,
  keepOtherValues: flag,
  metadata: flag,
  metadataKey: text,
};

export const CONFIG_KEYS = {
  height: count,
  width: count,
  dataType,
  includeMinibatchDim: flag,
  format: choice('CHANNELS_FIRST', 'CHANNELS_LAST'),
  channelLayout: choice('RGB', 'BGR', 'GRAYSCALE'),
  aspectRatioHandling: choice('CENTER_CROP', 'STRETCH'),
  listHandling: choice('NONE', 'BATCH', 'LIST_OUT', 'FIRST'),
  normalization: anything,
};

const rgb = (number: z.ZodMiniNumber) => z.array(number).check(z.minLength(3), z.maxLength(3));
const positive = z.number().check(z.gt(0));
const NORMALISATION_KEYS = {
  type: choice(
    'NONE',
    'SCALE',
    'SCALE_01',
    'SUBTRACT_MEAN',
    'STANDARDIZE',
    'INCEPTION',
    'VGG_SUBTRACT_MEAN',
    'IMAGE_NET',
  ),
  maxValue: positive,
  meanRgb: rgb(z.number()),
  stdRgb: rgb(positive),
};

/** Lists are in the order red, green, blue. */
function readNormalisation(section: Section<typeof NORMALISATION_KEYS>): { mean?: number[]; scale?: number[] } {
  const { type = 'SCALE', maxValue = 255 } = section.value;
  const three = 'a number each for red, green and blue';
  switch (type) {
    case 'NONE':
      return {};
    case 'SCALE':
    case 'INCEPTION':
      return { mean: [maxValue / 2], scale: [maxValue / 2] };
    case 'SCALE_01':
      return { scale: [maxValue] };
    case 'SUBTRACT_MEAN':
      return { mean: section.need('meanRgb', three) };
    case 'STANDARDIZE':
      return { mean: section.need('meanRgb', three), scale: section.need('stdRgb', three) };
    case 'VGG_SUBTRACT_MEAN':
      return { mean: [123.68, 116.779, 103.939] };
    case 'IMAGE_NET':
      section.notice(
        'type',
        'This is (x / 255 − mean) / deviation, where Konduit had x − mean / deviation.',
        'Results will differ.',
      );
      return { mean: [123.675, 116.28, 103.53], scale: [58.395, 57.12, 57.375] };
  }
}

export const imageToNdArray = stepType(KEYS, (step, { flow, tracker, add }) => {
  const config = step.child('config', CONFIG_KEYS);
  const { width, height, channelLayout = 'RGB', listHandling = 'NONE', ...settings } = config.value;
  if (config.has('width') !== config.has('height'))
    config.need(config.has('width') ? 'height' : 'width', 'the other side');
  const [keys, names] = [step.value.keys, step.value.outputNames].map(nonEmpty);
  if (keys && names && keys.length !== names.length)
    step.fault('outputNames', `There are ${names.length} names for ${keys.length} keys.`, 'Give one name a key.');
  const taken = listHandling === 'NONE' ? 'image' : 'image[]';
  for (const key of keys ?? []) tracker.read(flow, key, taken, step.at('keys'));
  const sources = keys ?? tracker.readAny(flow, 'image', taken);

  const size = width && height ? [width, height] : undefined;
  const crops = size && settings.aspectRatioHandling !== 'STRETCH';
  const isLast = settings.format === 'CHANNELS_LAST';
  const isBlue = channelLayout === 'GRAYSCALE';
  const { mean, scale } = readNormalisation(config.child('normalization', NORMALISATION_KEYS));
  const ordered = (list?: number[]): number[] | undefined => (channelLayout === 'RGB' ? list : list?.toReversed());
  const format = {
    size,
    layout: isLast && !isBlue ? 'nhwc' : 'nchw',
    colour: channelLayout === 'RGB' ? 'rgb' : 'bgr',
    mean: ordered(mean),
    scale: ordered(scale),
  };

  const lists = listHandling.toLowerCase();
  const aspect = crops ? size : undefined;
  const found = add({ use: 'konduit.images', with: { keys, lists, aspect }, in: { data: flow.data } }, 'images');
  const tensors = add(tensorsOf(`${found}.images`, { image: 'item.image', box: 'item.box' }, format));
  const keeps = step.value.keepOtherValues !== false;
  const channels = isBlue ? 1 : 3;
  const options = {
    names,
    lists,
    keeps,
    type: ELEMENT_TYPES[settings.dataType ?? 'FLOAT'],
    blue: isBlue ? (isLast ? 'last' : 'first') : undefined,
    batchAxis: settings.includeMinibatchDim ?? true,
    emptyShape: isLast ? [0, height ?? 0, width ?? 0, channels] : [0, channels, height ?? 0, width ?? 0],
    metadataKey: step.value.metadata ? (step.value.metadataKey ?? '@ImageToNDArrayStepMetadata') : undefined,
  };
  const put = add({ use: 'konduit.putImages', with: options, in: { data: flow.data, found, tensors } }, 'data');

  const kept = keeps ? [...flow.made].filter(([key]) => !sources.includes(key)) : [];
  const made = ofType(names ?? sources, lists === 'list_out' ? 'json' : 'tensor');
  return { ...flow, data: `${put}.data`, made: new Map([...kept, ...made]), hasRequest: keeps && flow.hasRequest };
});
