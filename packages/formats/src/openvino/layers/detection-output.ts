import { apply, cast, clip, compare, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import {
  concat,
  expand,
  fullLike,
  gather,
  gatherNd,
  lengthsOf,
  shapeFrom,
  transpose,
} from '@inferloom/graph/build/move';
import { argMax, topK } from '@inferloom/graph/build/reduce';
import { flat, reshape, shapeOf, unsqueeze } from '@inferloom/graph/build/reshape';
import { indicesAlong, pad, slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { constant, emit, integers, list } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import type { Dim } from '@inferloom/graph/ops/dims';
import { count, isKnown, quotient, show } from '@inferloom/graph/ops/dims';
import type { Attributes } from '../attributes';
import { halves, readPriors } from './detection-boxes';
import type { Operands, Translator } from './operands';

/** The score of a box that is out of the running. TopK on WebGPU would turn -Infinity into a number. */
const DROPPED = -(2 ** 100);
const MAX_CLASSES = 2 ** 16;

const atMost = (limit: number, length: Value): Value => (limit < 0 ? length : apply('Min', [length, limit]));
const allDropped = (like: Value): Value => fullLike(like, DROPPED, 'float32');

/** Drops all but the best `limit` scores of each image. */
function keepBest(scores: Value, limit: number): Value {
  const rows = reshape(scores, [0, -1]);
  const [best, places] = topK(rows, atMost(limit, lengthsOf(rows, 1)), 1);
  return reshape(emit('ScatterElements', [allDropped(rows), places, best], { axis: 1 }), shapeOf(scores));
}

/** Later versions leave the number to be worked out, which a free size hides; the saved shapes still tell it. */
function countClasses({ layer, attributes, input, opset }: Operands, priors: Value): number {
  const [, savedScores = -1] = layer.inputs[1]?.dims ?? [];
  const savedPriors = (layer.inputs[2]?.dims[2] ?? -1) / (attributes.flag('normalized') ? 4 : 5);
  const derived = quotient(input(1).shape[1] as Dim, priors.shape[2] as Dim);
  const saved = savedScores > 0 && savedPriors > 0 ? savedScores / savedPriors : undefined;
  const classes = opset < 8 ? attributes.integer('num_classes') : isKnown(derived) ? derived : saved;
  if (classes === undefined) return unsupported('a number of classes that only a run settles');
  return Number.isInteger(classes) && classes > 0 && classes <= MAX_CLASSES
    ? classes
    : invalid(`scores of ${show(input(1).shape)} do not suit its priors`);
}

/** Boxes of [images, 1 or classes, priors, 4], and scores of [images, classes, priors]. */
function candidatesOf(operands: Operands): { boxes: Value; scores: Value; classes: number } {
  const { attributes, input, inputs } = operands;
  const { priors, decode } = readPriors(attributes, input(2));
  const classes = countClasses(operands, priors);
  const perPrior = (x: Value, ...rest: number[]): Value =>
    reshape(ofRank(x, 2), shapeFrom(lengthsOf(input(0), 0), lengthsOf(priors, 2), ...rest), false);
  const sets = attributes.flag('share_location', true) ? 1 : classes;
  const offsets = (x: Value): Value => transpose(perPrior(x, sets, 4), [0, 2, 1, 3]);
  const objectness = attributes.number('objectness_score', 0);
  let scores = perPrior(input(1), classes);

  // RefineDet moves the priors once before, and rules some out.
  const isRefined = inputs.length > 3;
  if (isRefined) {
    const isObject = compare('GreaterOrEqual', slice(perPrior(input(3), 2), [{ axis: 2, start: 1 }]), objectness);
    scores = where(isObject, scores, 0);
  }
  const boxes = decode(isRefined ? decode(priors, offsets(input(4))) : priors, offsets(input(0)));
  return { boxes, scores: transpose(scores, [0, 2, 1]), classes };
}

/** Drops the scores of boxes that overlap a better one of their class, or that miss the threshold. */
function suppress(attributes: Attributes, boxes: Value, scores: Value): Value {
  // ONNX would turn an inside-out box round, where OpenVINO gives it no area.
  const [near, far] = halves(boxes);
  const corners = concat([near, apply('Max', [near, far])], -1);
  const length = lengthsOf(scores, 2);
  const lists = reshape(scores, shapeFrom(-1, 1, length));
  const limits = ['nms_threshold', 'confidence_threshold'].map((name) => list('float32', [attributes.number(name, 0)]));
  const chosen = emit('NonMaxSuppression', [reshape(corners, shapeFrom(-1, length, 4)), lists, length, ...limits]);
  const survivors = gatherNd(lists, chosen);
  return reshape(emit('ScatterND', [allDropped(lists), chosen, survivors]), shapeOf(scores));
}

/** The rows that are left, then one that starts with -1, then zeros. */
function tabulate(boxes: Value, scores: Value, labels: number[], length: Value): Value {
  const column = (x: Value): Value => unsqueeze(expand(x, shapeOf(scores)), [3]);
  const images = indicesAlong(scores, 0);
  const keys = [reshape(cast(images, 'float32'), [-1, 1, 1]), constant('float32', [labels.length, 1], labels), scores];
  const table = reshape(concat([...keys.map(column), boxes], 3), [-1, 7]);
  const isKept = flat(compare('Greater', scores, DROPPED));
  const rows = emit('Compress', [table, isKept], { axis: 0 });
  const ended = concat([rows, constant('float32', [1, 7], [-1, 0, 0, 0, 0, 0, 0])], 0);
  const padded = pad(ended, shapeFrom(0, 0, subtract(length, lengthsOf(ended, 0)), 0));
  return emit('Reshape', [padded, shapeFrom(1, 1, length, 7)]);
}

export const detectionOutput: Translator = (operands) => {
  const { attributes } = operands;
  const [perClass, perImage] = [attributes.integer('top_k', -1), attributes.integer('keep_top_k')];
  if (perClass === 0 || perImage === 0) unsupported('a top_k or keep_top_k of 0');
  const background = attributes.integer('background_label_id', 0);
  const isMxnet = attributes.flag('decrease_label_id');
  const all = candidatesOf(operands);
  const classes = count(all.classes).filter((each) => each !== (isMxnet ? 0 : background));
  if (classes.length === 0) invalid('its only class is the background');
  const ofClasses = (x: Value): Value => (x.shape[1] === 1 ? x : gather(x, integers(classes), 1));

  let scores = ofClasses(all.scores);
  if (isMxnet) {
    // Each prior stands for its best class alone, and `top_k` counts all classes together.
    const isBest = compare('Equal', argMax(scores, 1), constant('int64', [classes.length, 1], count(classes.length)));
    scores = keepBest(where(isBest, scores, DROPPED), perClass);
  }
  const priors = lengthsOf(scores, 2);
  const [best, places] = topK(scores, atMost(perClass, priors), 2);
  const source = ofClasses(all.boxes);
  const isShared = source.shape[1] === 1;
  const boxes = gatherNd(isShared ? gather(source, 0, 1) : source, unsqueeze(places, [3]), isShared ? 1 : 2);
  const left = suppress(attributes, boxes, best);
  const rows = perImage > 0 ? perImage : multiply(perClass > 0 ? integers([perClass]) : priors, all.classes);
  return tabulate(
    attributes.flag('clip_after_nms') ? clip(boxes, 0, 1) : boxes,
    perImage > 0 ? keepBest(left, perImage) : left,
    classes.map((each) => each - Number(isMxnet)),
    multiply(lengthsOf(scores, 0), rows),
  );
};
