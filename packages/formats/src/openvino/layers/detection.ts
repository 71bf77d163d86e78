import * as g from '@inferloom/graph/build';
import { axisIn, count, unsupported } from '@inferloom/graph/build';
import { typeNamed } from '../constants';
import { detectionOutput } from './detection-output';
import type { Translator, Translators } from './operands';

/** Each anchor's channels are a place, a size, a score and the classes. The size stays as it is. */
const regionYolo: Translator = ({ attributes, input }) => {
  const x = g.ofRank(input(), 4);
  // The caller decodes boxes with the anchors.
  attributes.ignore('anchors');
  const [coordinates, classes] = [attributes.integer('coords'), attributes.integer('classes')];
  const [all, masked] = [attributes.integer('num'), attributes.integers('mask', []).length];
  const [first, last] = [axisIn(4, attributes.integer('axis')), attributes.integer('end_axis')];
  const hasSoftmax = attributes.flag('do_softmax', true);
  const parts = g.shapeFrom(
    g.lengthsOf(x, 0),
    hasSoftmax ? all : masked,
    coordinates + 1 + classes,
    g.lengthsOf(x, 2, 3),
  );
  const [place, size, score, kinds] = g.split(g.reshape(x, parts), 2, [2, coordinates - 2, 1, classes]);
  const probabilities = hasSoftmax ? g.softmax(kinds, 2) : g.sigmoid(kinds);
  const joined = g.concat([g.sigmoid(place), size, g.sigmoid(score), probabilities], 2);
  if (!hasSoftmax) return g.reshape(joined, g.shapeOf(x));
  const end = axisIn(4, last) + 1;
  const merged = g.reduce('ReduceProd', g.lengthsOf(x, ...count(end).slice(first)), [0]);
  return g.reshape(joined, g.shapeFrom(g.lengthsOf(x, ...count(first)), merged, g.lengthsFrom(x, end)));
};

const nonMaxSuppression: Translator = ({ attributes, input, inputs, opset }) => {
  if (opset < 5) unsupported(`the form of opset${opset}`);
  const [boxes, scores] = [g.ofRank(input(0), 3), g.ofRank(input(1), 3)];
  const [most = g.integers([0]), overlap, threshold, sigma] = inputs.slice(2).map(g.flat);
  if (sigma && g.numberIn(sigma, 'a sigma') !== 0) unsupported('soft suppression');
  const center_point_box = Number(attributes.choice('box_encoding', ['corner', 'center'], 'corner') === 'center');
  const limits = [g.cast(most, 'int64'), overlap, threshold];
  let chosen = g.emit('NonMaxSuppression', [boxes, scores, ...limits], { center_point_box });
  let values = g.gatherNd(scores, chosen);
  const total = g.lengthsOf(chosen, 0);
  if (attributes.flag('sort_result_descending', true)) {
    const [sorted, order] = g.topK(values, total, 0);
    [values, chosen] = [sorted, g.gather(chosen, order, 0)];
  }
  const type = typeNamed(attributes, 'output_type', 'i64');
  const keys = g.cast(g.slice(chosen, [{ axis: 1, end: 2 }]), scores.type);
  return [g.cast(chosen, type), g.concat([keys, g.unsqueeze(values, [1])], 1), g.cast(total, type)];
};

export const DETECTION: Translators = {
  DetectionOutput: detectionOutput,
  RegionYolo: regionYolo,
  NonMaxSuppression: nonMaxSuppression,
};
