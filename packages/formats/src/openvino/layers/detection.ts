import { sigmoid, softmax } from '@inferloom/graph/build/activations';
import { cast } from '@inferloom/graph/build/elementwise';
import { numberIn, ofRank } from '@inferloom/graph/build/known';
import { concat, gather, gatherNd, lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { reduce, topK } from '@inferloom/graph/build/reduce';
import { flat, reshape, shapeOf, unsqueeze } from '@inferloom/graph/build/reshape';
import { slice, split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, integers } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { axisIn, count } from '@inferloom/graph/ops/dims';
import { typeNamed } from '../constants';
import { detectionOutput } from './detection-output';
import type { Translator, Translators } from './operands';

/** Each anchor's channels are a place, a size, a score and the classes. The size stays as it is. */
const regionYolo: Translator = ({ attributes, input }) => {
  const x = ofRank(input(), 4);
  // The caller decodes boxes with the anchors.
  attributes.ignore('anchors');
  const [coordinates, classes] = [attributes.integer('coords'), attributes.integer('classes')];
  const [all, masked] = [attributes.integer('num'), attributes.integers('mask', []).length];
  const [first, last] = [axisIn(4, attributes.integer('axis')), attributes.integer('end_axis')];
  const hasSoftmax = attributes.flag('do_softmax', true);
  const parts = shapeFrom(lengthsOf(x, 0), hasSoftmax ? all : masked, coordinates + 1 + classes, lengthsOf(x, 2, 3));
  const [place, size, score, kinds] = split(reshape(x, parts), 2, [2, coordinates - 2, 1, classes]) as [
    Value,
    Value,
    Value,
    Value,
  ];
  const probabilities = hasSoftmax ? softmax(kinds, 2) : sigmoid(kinds);
  const joined = concat([sigmoid(place), size, sigmoid(score), probabilities], 2);
  if (!hasSoftmax) return reshape(joined, shapeOf(x));
  const end = axisIn(4, last) + 1;
  const merged = reduce('ReduceProd', lengthsOf(x, ...count(end).slice(first)), [0]);
  return reshape(joined, shapeFrom(lengthsOf(x, ...count(first)), merged, lengthsOf(x, ...count(4).slice(end))));
};

const nonMaxSuppression: Translator = ({ attributes, input, inputs, opset }) => {
  if (opset < 5) unsupported(`the form of opset${opset}`);
  const [boxes, scores] = [ofRank(input(0), 3), ofRank(input(1), 3)];
  const [most = integers([0]), overlap, threshold, sigma] = inputs.slice(2).map(flat);
  if (sigma && numberIn(sigma, 'a sigma') !== 0) unsupported('soft suppression');
  const center_point_box = Number(attributes.choice('box_encoding', ['corner', 'center'], 'corner') === 'center');
  let chosen = emit('NonMaxSuppression', [boxes, scores, cast(most, 'int64'), overlap, threshold], {
    center_point_box,
  });
  let values = gatherNd(scores, chosen);
  const total = lengthsOf(chosen, 0);
  if (attributes.flag('sort_result_descending', true)) {
    const [sorted, order] = topK(values, total, 0);
    [values, chosen] = [sorted, gather(chosen, order, 0)];
  }
  const type = typeNamed(attributes, 'output_type', 'i64');
  const keys = cast(slice(chosen, [{ axis: 1, end: 2 }]), scores.type);
  return [cast(chosen, type), concat([keys, unsqueeze(values, [1])], 1), cast(total, type)];
};

export const DETECTION: Translators = {
  DetectionOutput: detectionOutput,
  RegionYolo: regionYolo,
  NonMaxSuppression: nonMaxSuppression,
};
