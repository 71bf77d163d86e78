import * as g from '@inferloom/graph/build';
import {
  axisIn,
  type Dim,
  dimsIn,
  type Index,
  invalid,
  isKnown,
  unsupported,
  type Value,
} from '@inferloom/graph/build';
import { axesAt, axisAt } from '../../layer-inputs';
import { words } from '../../tables';
import type { Operands, Operators } from './operands';
import { MAX_PARTS } from './shapes';

const END = 2 ** 31 - 1;

/** Each mask has a bit for each entry between Python's brackets. */
function stridedSlice({ input, attributes }: Operands): Value {
  const masks = words('begin end ellipsis new_axis shrink_axis').map((name) => attributes.integer(`${name}_mask`, 0));
  const indices = g.numbersIn(input(3), 'a stride').map((step, at): Index => {
    const [hasNoStart, hasNoEnd, isEllipsis, isNew, isPicked] = masks.map((mask) => (mask >> at) & 1);
    if (isEllipsis || isNew) return isEllipsis ? 'ellipsis' : 'new axis';
    if (isPicked) return { at: g.elementAt(input(1), at) };
    const start = hasNoStart ? undefined : g.elementAt(input(1), at);
    return { start, end: hasNoEnd ? undefined : g.elementAt(input(2), at), step };
  });
  return g.subscript(input(), indices);
}

/** A size of -1 takes the rest. */
function sliceBySize(x: Value, begins: Value, sizes: Value): Value {
  const lengths = dimsIn(sizes);
  if (lengths.length !== x.shape.length) invalid(`it has ${lengths.length} sizes for ${x.shape.length} axes`);
  const ends = g.where(g.less(sizes, 0), END, g.add(begins, sizes));
  const cuts = lengths.map((length, axis) => {
    const start = g.elementAt(begins, axis);
    if (length === -1) return { axis, start };
    return {
      axis,
      start,
      end: isKnown(length) && typeof start === 'number' ? start + length : g.elementAt(ends, axis),
    };
  });
  const made = g.slice(x, cuts);
  const shape = lengths.map((length, axis) => (isKnown(length) && length >= 0 ? length : (made.shape[axis] as Dim)));
  return made === x ? x : g.refineShape(made, shape);
}

export const SLICING: Operators = {
  StridedSlice: stridedSlice,
  Slice: ({ input }) => sliceBySize(input(), input(1), input(2)),
  Split(operands) {
    const [x, parts] = [operands.input(1), operands.attributes.integer('num_split')];
    if (parts < 1 || parts > MAX_PARTS) unsupported(`a split into ${parts}`);
    return g.splitEvenly(x, axisIn(x.shape.length, axisAt(operands, 0)), parts);
  },
  SplitV(operands) {
    operands.attributes.ignore('num_split');
    return g.splitWhole(operands.input(), axisAt(operands, 2), g.numbersIn(operands.input(1), 'the sizes of a split'));
  },
  ReverseV2: (operands) => g.reverse(operands.input(), axesAt(operands, 1)),
};
