import { add, cast, subtract } from '@inferloom/graph/build/elementwise';
import { numberIn, numbersIn, ofRank } from '@inferloom/graph/build/known';
import { concat, expand, gather, gatherNd, lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { flat, reshape, shapeOf, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Cut } from '@inferloom/graph/build/slice';
import { slice, split, splitEvenly } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, integers, isConstant } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { axisIn, count, isKnown, show } from '@inferloom/graph/ops/dims';
import { dimsIn } from '@inferloom/graph/ops/operands';
import type { Translator, Translators } from './operands';

const itemOf = (list: Value, index: number): Value => gather(cast(list, 'int64'), index, 0);

const stridedSlice: Translator = ({ attributes, input, inputs: [, , , strides] }) => {
  const [x, begin, end] = [input(0), input(1), input(2)];
  const steps = strides ? numbersIn(strides, 'a step') : [];
  const [openBegin, openEnd, adds, shrinks, ellipsis] = ['begin', 'end', 'new_axis', 'shrink_axis', 'ellipsis'].map(
    (name) => attributes.integers(`${name}_mask`, []),
  ) as [number[], number[], number[], number[], number[]];
  const entries = count(dimsIn(begin).length);
  const named = entries.filter((entry) => !adds[entry] && !ellipsis[entry]).length;
  const [cuts, dropped, added]: [Cut[], number[], number[]] = [[], [], []];
  let axis = 0;
  for (const entry of entries) {
    if (ellipsis[entry]) axis += x.shape.length - named;
    else if (adds[entry]) added.push(axis - dropped.length + added.length);
    else if (shrinks[entry]) {
      const start = openBegin[entry] ? 0 : itemOf(begin, entry);
      const isLast = start !== 0 && dimsIn(start)[0] === -1;
      cuts.push({ axis, start, end: isLast ? undefined : start === 0 ? 1 : add(start, 1) });
      dropped.push(axis++);
    } else {
      const start = openBegin[entry] ? undefined : itemOf(begin, entry);
      cuts.push({ axis: axis++, start, end: openEnd[entry] ? undefined : itemOf(end, entry), step: steps[entry] });
    }
  }
  return unsqueeze(squeeze(slice(x, cuts), dropped), added);
};

const plainSlice: Translator = ({ input, inputs: [, , , , given] }) => {
  const steps = numbersIn(input(3), 'a step');
  const axes = given ? numbersIn(given, 'an axis') : count(steps.length);
  const cuts = axes.map((axis, i) => ({ axis, start: itemOf(input(1), i), end: itemOf(input(2), i), step: steps[i] }));
  return slice(input(), cuts);
};

const evenSplit: Translator = ({ layer, attributes, input }) => {
  const axis = axisIn(input().shape.length, numberIn(input(1), 'an axis'));
  const parts = attributes.integer('num_splits');
  if (parts !== layer.outputs.length) invalid(`${show(input().shape)} cannot be cut into ${parts}`);
  return splitEvenly(input(), axis, parts);
};

const variadicSplit: Translator = ({ input }) => {
  const [x, given] = [input(0), input(2)];
  const axis = axisIn(x.shape.length, numberIn(input(1), 'an axis'));
  const lengths = isConstant(given) ? Array.from(given.data) : numbersIn(given, 'a length');
  const [open, length] = [lengths.indexOf(-1), x.shape[axis]];
  const taken = lengths.reduce((sum, each) => sum + Math.max(0, each), 0);
  if (isKnown(length) && (open < 0 ? taken !== length : taken > length))
    invalid(`${show(x.shape)} cannot be cut into lengths that add up to ${taken}`);
  if (open < 0) return split(x, axis, lengths);
  const [before, after] = [lengths.slice(0, open), lengths.slice(open + 1)];
  const start = before.reduce((sum, each) => sum + each, 0);
  const end = subtract(lengthsOf(x, axis), taken - start);
  const rest = slice(x, [{ axis, start: end }]);
  return [...split(x, axis, before), slice(x, [{ axis, start, end }]), ...split(rest, axis, after)];
};

const gathering: Translator = ({ attributes, input }) => {
  const [x, indices] = [input(0), cast(input(1), 'int64')];
  const axis = axisIn(x.shape.length, numberIn(input(2), 'an axis'));
  const given = attributes.integer('batch_dims', 0);
  const batchDims = given < 0 ? given + indices.shape.length : given;
  if (batchDims === 0) return gather(x, indices, axis);
  if (batchDims !== axis) unsupported(`batch_dims="${given}" on axis ${axis}`);
  return gatherNd(x, unsqueeze(indices, [-1]), batchDims);
};

const gatherND: Translator = ({ attributes, input, opset }) => {
  const [x, indices] = [input(0), cast(ofRank(input(1), 1, Infinity), 'int64')];
  const [batchDims, depth] = [attributes.integer('batch_dims', 0), indices.shape.at(-1)];
  if (!isKnown(depth) || (opset < 8 && batchDims > 1)) return unsupported('this form of GatherND');
  return gatherNd(x, indices, batchDims);
};

/** Converters use it to change entries of a shape, so with known indices it is a gather, which folds. */
const scatterUpdate: Translator = ({ input }) => {
  const [x, indices] = [input(0), cast(input(1), 'int64')];
  const axis = axisIn(x.shape.length, numberIn(input(3), 'an axis'));
  const lengths = (from: number, to: number): Value => slice(shapeOf(x), [{ axis: 0, start: from, end: to }]);
  const updates = reshape(input(2), shapeFrom(lengths(0, axis), -1, lengths(axis + 1, x.shape.length)), false);
  const length = x.shape[axis];
  if (isConstant(indices) && isKnown(length) && length <= 2 ** 16) {
    const picks = count(length);
    for (const [entry, index] of Array.from(indices.data).entries()) picks[axisIn(length, index)] = length + entry;
    return gather(concat([x, updates], axis), integers(picks), axis);
  }
  const others = count(x.shape.length).filter((each) => each !== axis);
  return emit('ScatterElements', [x, expand(unsqueeze(flat(indices), others), shapeOf(updates)), updates], { axis });
};

export const SLICING: Translators = {
  StridedSlice: stridedSlice,
  Slice: plainSlice,
  Split: evenSplit,
  VariadicSplit: variadicSplit,
  Gather: gathering,
  GatherND: gatherND,
  GatherElements: ({ attributes, input }) =>
    emit('GatherElements', [input(0), input(1)], { axis: axisIn(input().shape.length, attributes.integer('axis')) }),
  ScatterUpdate: scatterUpdate,
  ScatterNDUpdate: ({ attributes, input }) => {
    attributes.choice('reduction', ['none'], 'none');
    return emit('ScatterND', [input(0), cast(input(1), 'int64'), input(2)]);
  },
};
