import * as g from '@inferloom/graph/build';
import { count, type Dim, invalid, isKnown, quotient, show, unsupported, type Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import { halves, readPriors } from './detection-boxes';
import type { Operands, Translator } from './operands';

/** The score of a box that has been dropped. TopK on WebGPU would turn -Infinity into a number. */
const DROPPED = -(2 ** 100);
const MAX_CLASSES = 2 ** 16;

const atMost = (limit: number, length: Value): Value => (limit < 0 ? length : g.min(length, limit));
const allDropped = (like: Value): Value => g.fullLike(like, DROPPED, 'float32');

/** Drops all but the best `limit` scores of each image. */
function keepBest(scores: Value, limit: number): Value {
  const rows = g.reshape(scores, [0, -1]);
  const [best, places] = g.topK(rows, atMost(limit, g.lengthsOf(rows, 1)), 1);
  return g.reshape(g.emit('ScatterElements', [allDropped(rows), places, best], { axis: 1 }), g.shapeOf(scores));
}

/** From opset 8 the number follows from the shapes. Where they are free, the shapes saved in the file give it. */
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
    g.reshape(g.ofRank(x, 2), g.shapeFrom(g.lengthsOf(input(0), 0), g.lengthsOf(priors, 2), ...rest), false);
  const sets = attributes.flag('share_location', true) ? 1 : classes;
  const offsets = (x: Value): Value => g.transpose(perPrior(x, sets, 4), [0, 2, 1, 3]);
  const objectness = attributes.number('objectness_score', 0);
  let scores = perPrior(input(1), classes);

  // RefineDet moves the priors once before, and rules some out.
  const isRefined = inputs.length > 3;
  if (isRefined) {
    const isObject = g.greaterEqual(g.slice(perPrior(input(3), 2), [{ axis: 2, start: 1 }]), objectness);
    scores = g.where(isObject, scores, 0);
  }
  const boxes = decode(isRefined ? decode(priors, offsets(input(4))) : priors, offsets(input(0)));
  return { boxes, scores: g.transpose(scores, [0, 2, 1]), classes };
}

/** Drops the scores of boxes that overlap a better one of their class, or that miss the threshold. */
function suppress(attributes: Attributes, boxes: Value, scores: Value): Value {
  // ONNX would turn an inside-out box round, where OpenVINO gives it no area.
  const [near, far] = halves(boxes);
  const corners = g.concat([near, g.max(near, far)], -1);
  const length = g.lengthsOf(scores, 2);
  const lists = g.reshape(scores, g.shapeFrom(-1, 1, length));
  const limits = ['nms_threshold', 'confidence_threshold'].map((name) =>
    g.list('float32', [attributes.number(name, 0)]),
  );
  const chosen = g.emit('NonMaxSuppression', [
    g.reshape(corners, g.shapeFrom(-1, length, 4)),
    lists,
    length,
    ...limits,
  ]);
  const survivors = g.gatherNd(lists, chosen);
  return g.reshape(g.emit('ScatterND', [allDropped(lists), chosen, survivors]), g.shapeOf(scores));
}

/** The output: the kept rows, then one that starts with -1, then zeros. */
function tabulate(boxes: Value, scores: Value, labels: number[], length: Value): Value {
  const column = (x: Value): Value => g.unsqueeze(g.expand(x, g.shapeOf(scores)), [3]);
  const images = g.indicesAlong(scores, 0);
  const keys = [
    g.reshape(g.cast(images, 'float32'), [-1, 1, 1]),
    g.constant('float32', [labels.length, 1], labels),
    scores,
  ];
  const table = g.reshape(g.concat([...keys.map(column), boxes], 3), [-1, 7]);
  const isKept = g.flat(g.greater(scores, DROPPED));
  const rows = g.emit('Compress', [table, isKept], { axis: 0 });
  const ended = g.concat([rows, g.constant('float32', [1, 7], [-1, 0, 0, 0, 0, 0, 0])], 0);
  const padded = g.pad(ended, g.shapeFrom(0, 0, g.subtract(length, g.lengthsOf(ended, 0)), 0));
  return g.emit('Reshape', [padded, g.shapeFrom(1, 1, length, 7)]);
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
  const ofClasses = (x: Value): Value => (x.shape[1] === 1 ? x : g.gather(x, g.integers(classes), 1));

  let scores = ofClasses(all.scores);
  if (isMxnet) {
    // Each prior stands for its best class alone, and `top_k` counts all classes together.
    const isBest = g.equal(g.argMax(scores, 1), g.constant('int64', [classes.length, 1], count(classes.length)));
    scores = keepBest(g.where(isBest, scores, DROPPED), perClass);
  }
  const priors = g.lengthsOf(scores, 2);
  const [best, places] = g.topK(scores, atMost(perClass, priors), 2);
  const source = ofClasses(all.boxes);
  const isShared = source.shape[1] === 1;
  const boxes = g.gatherNd(isShared ? g.gather(source, 0, 1) : source, g.unsqueeze(places, [3]), isShared ? 1 : 2);
  const left = suppress(attributes, boxes, best);
  const rows = perImage > 0 ? perImage : g.multiply(perClass > 0 ? g.integers([perClass]) : priors, all.classes);
  return tabulate(
    attributes.flag('clip_after_nms') ? g.clip(boxes, 0, 1) : boxes,
    perImage > 0 ? keepBest(left, perImage) : left,
    classes.map((each) => each - Number(isMxnet)),
    g.multiply(g.lengthsOf(scores, 0), rows),
  );
};
