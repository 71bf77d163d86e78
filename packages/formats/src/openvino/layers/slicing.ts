import * as g from '@inferloom/graph/build';
import {
  axisIn,
  count,
  dimsIn,
  type Index,
  invalid,
  isKnown,
  show,
  unsupported,
  type Value,
} from '@inferloom/graph/build';
import { axisAt } from '../../layer-inputs';
import { words } from '../../tables';
import type { Translator, Translators } from './operands';

/** Each mask has a number for each entry between Python's brackets. */
const stridedSlice: Translator = ({ attributes, input, inputs: [, , , strides] }) => {
  const steps = strides ? g.numbersIn(strides, 'a step') : [];
  const masks = words('begin end ellipsis new_axis shrink_axis').map((name) => attributes.integers(`${name}_mask`, []));
  const indices = dimsIn(input(1)).map((_, at): Index => {
    const [hasNoStart, hasNoEnd, isEllipsis, isNew, isPicked] = masks.map((mask) => mask[at]);
    if (isEllipsis || isNew) return isEllipsis ? 'ellipsis' : 'new axis';
    const start = hasNoStart ? undefined : g.elementAt(input(1), at);
    return isPicked
      ? { at: start ?? 0 }
      : { start, end: hasNoEnd ? undefined : g.elementAt(input(2), at), step: steps[at] };
  });
  return g.subscript(input(), indices);
};

const plainSlice: Translator = ({ input, inputs: [, , , , given] }) => {
  const steps = g.numbersIn(input(3), 'a step');
  const axes = given ? g.numbersIn(given, 'an axis') : count(steps.length);
  const [starts, ends] = [input(1), input(2)];
  const cuts = axes.map((axis, i) => ({
    axis,
    start: g.elementAt(starts, i),
    end: g.elementAt(ends, i),
    step: steps[i],
  }));
  return g.slice(input(), cuts);
};

const evenSplit: Translator = (operands) => {
  const [x, parts] = [operands.input(), operands.attributes.integer('num_splits')];
  if (parts !== operands.layer.outputs.length) invalid(`${show(x.shape)} cannot be cut into ${parts}`);
  return g.splitEvenly(x, axisAt(operands, 1), parts);
};

const variadicSplit: Translator = (operands) => {
  const given = operands.input(2);
  const lengths = g.isConstant(given) ? Array.from(given.data) : g.numbersIn(given, 'a length');
  return g.splitWhole(operands.input(), axisAt(operands, 1), lengths);
};

const gathering: Translator = (operands) => {
  const { attributes, input } = operands;
  return g.gatherBatched(input(0), input(1), attributes.integer('batch_dims', 0), axisAt(operands, 2));
};

const gatherND: Translator = ({ attributes, input, opset }) => {
  const [x, indices] = [input(0), g.ofRank(input(1), 1, Infinity)];
  const [batchDims, depth] = [attributes.integer('batch_dims', 0), indices.shape.at(-1)];
  if (!isKnown(depth) || (opset < 8 && batchDims > 1)) return unsupported('this form of GatherND');
  return g.gatherNd(x, indices, batchDims);
};

/** Converters use it to change entries of a shape, so with known indices it is a gather, which folds. */
const scatterUpdate: Translator = ({ input }) => {
  const [x, indices] = [input(0), g.cast(input(1), 'int64')];
  const axis = axisIn(x.shape.length, g.numberIn(input(3), 'an axis'));
  const lengths = (from: number, to: number): Value => g.slice(g.shapeOf(x), [{ axis: 0, start: from, end: to }]);
  const updates = g.reshape(input(2), g.shapeFrom(lengths(0, axis), -1, lengths(axis + 1, x.shape.length)), false);
  const length = x.shape[axis];
  if (g.isConstant(indices) && isKnown(length) && length <= 2 ** 16) {
    const picks = count(length);
    for (const [entry, index] of Array.from(indices.data).entries()) picks[axisIn(length, index)] = length + entry;
    return g.gather(g.concat([x, updates], axis), g.integers(picks), axis);
  }
  const others = count(x.shape.length).filter((each) => each !== axis);
  return g.emit('ScatterElements', [x, g.expand(g.unsqueeze(g.flat(indices), others), g.shapeOf(updates)), updates], {
    axis,
  });
};

export const SLICING: Translators = {
  StridedSlice: stridedSlice,
  Slice: plainSlice,
  Split: evenSplit,
  VariadicSplit: variadicSplit,
  Gather: gathering,
  GatherND: gatherND,
  GatherElements: ({ attributes, input }) =>
    g.emit('GatherElements', [input(0), input(1)], { axis: axisIn(input().shape.length, attributes.integer('axis')) }),
  ScatterUpdate: scatterUpdate,
  ScatterNDUpdate: ({ attributes, input }) => {
    attributes.choice('reduction', ['none'], 'none');
    return g.emit('ScatterND', [input(0), g.cast(input(1), 'int64'), input(2)]);
  },
};
