// Turns a segmenter's scores into the probability that each pixel is the subject.
import { failure, suggest } from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { softmax } from '@inferloom/graph/tensor/reduce';
import { checkLabelCount, type Labels } from '@inferloom/tensors/labels';
import type { Planes } from '@inferloom/tensors/planes';
import type { Activation } from '@inferloom/tensors/probabilities';

/** Leaves room for the rounding of a quantised model. */
const SLACK = 0.02;

/** The indices of the classes that make up the subject. */
export function subjectClasses(given: (string | number)[] | undefined, labels: Labels, channels: number): number[] {
  // A model with one channel may name the background too.
  if (channels > 1) checkLabelCount(labels, channels);
  if (given)
    return [...new Set(given.map((each) => indexOf(each, channels > 1 ? labels : labels?.slice(-1), channels)))];
  if (channels === 1) return [0];
  const background = labels ? labels.findIndex((label) => /^_*background_*$/i.test(label)) : channels === 2 ? 0 : -1;
  if (background >= 0) return [...Array(channels).keys()].filter((index) => index !== background);
  const reason = `The model has ${channels} classes, and no label says which is the background.`;
  throw failure('invalid-config', reason, 'Set "classes" to the labels or the indices of those to keep.');
}

function indexOf(name: string | number, labels: Labels, channels: number): number {
  const index = typeof name === 'number' ? name : (labels?.indexOf(name) ?? -1);
  if (index >= 0 && index < channels) return index;
  const remedy =
    labels && typeof name === 'string' ? suggest(name, [...labels], 'labels') : `Give an index under ${channels}.`;
  throw failure('invalid-config', `The model has no class "${name}".`, remedy);
}

/** A byte for each pixel: the summed probability of the classes. */
export function subjectLevels(
  scores: Float32Array,
  { width, height, channels, pixelStep, channelStep }: Planes,
  classes: number[],
  activation: Activation,
): Uint8ClampedArray {
  let data = scores;
  if (activation !== 'none')
    data = activation === 'sigmoid' || channels === 1 ? scores.map(sigmoid) : softmax(scores, channels, channelStep);
  const levels = new Uint8ClampedArray(width * height);
  const offsets = Int32Array.from(classes, (index) => index * channelStep);
  for (let pixel = 0; pixel < levels.length; pixel++) {
    let sum = 0;
    for (let i = 0; i < offsets.length; i++) {
      const value = data[pixel * pixelStep + (offsets[i] as number)] as number;
      if (value < -SLACK || value > 1 + SLACK) throw outOfRange(value);
      sum += value;
    }
    levels[pixel] = sum * 255;
  }
  return levels;
}

const outOfRange = (value: number): Error =>
  failure('tensor-mismatch', `${value} is no probability.`, 'If the scores are logits, set "activation".');
