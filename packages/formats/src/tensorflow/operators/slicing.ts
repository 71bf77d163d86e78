import { add, compare, where } from '@inferloom/graph/build/elementwise';
import { lengthOf, numbersIn } from '@inferloom/graph/build/known';
import { gather } from '@inferloom/graph/build/move';
import { unsqueeze } from '@inferloom/graph/build/reshape';
import type { Cut } from '@inferloom/graph/build/slice';
import { slice, split, splitEvenly } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import type { Dim } from '@inferloom/graph/ops/dims';
import { axisIn, isKnown } from '@inferloom/graph/ops/dims';
import { dimsIn } from '@inferloom/graph/ops/operands';
import { axesAt, axisAt, type Operands, type Operators, refineShape } from './operands';
import { MAX_PARTS } from './shapes';

type Bit = (at: number) => boolean;

const END = 2 ** 31 - 1;

/** One element of a list, as a number if it is known. */
function boundAt(bounds: Value, at: number): Value | number {
  const dim = dimsIn(bounds)[at];
  return isKnown(dim) ? dim : gather(bounds, at, 0);
}

/** Python's indexing. Each mask has a bit for each entry between the brackets. */
function stridedSlice({ input, attributes }: Operands): Value {
  const [x, steps] = [input(), numbersIn(input(3), 'a stride')];
  const [isOpen, isEndless, isEllipsis, isNew, isPicked] = ['begin', 'end', 'ellipsis', 'new_axis', 'shrink_axis'].map(
    (name) => {
      const mask = attributes.integer(`${name}_mask`, 0);
      return (at: number): boolean => Boolean((mask >> at) & 1);
    },
  ) as [Bit, Bit, Bit, Bit, Bit];
  const spare = x.shape.length - steps.filter((_, at) => !isEllipsis(at) && !isNew(at)).length;
  if (spare < 0) invalid(`it has more indices than the ${x.shape.length} axes`);

  const cuts: Cut[] = [];
  const picks: { axis: number; index: Value | number }[] = [];
  const added: number[] = [];
  let axis = 0;
  for (const [at, step] of steps.entries()) {
    if (isEllipsis(at)) axis += spare;
    else if (isNew(at)) added.push(axis - picks.length + added.length);
    else if (isPicked(at)) picks.unshift({ axis: axis++, index: boundAt(input(1), at) });
    else {
      const [start, end] = [
        isOpen(at) ? undefined : boundAt(input(1), at),
        isEndless(at) ? undefined : boundAt(input(2), at),
      ];
      cuts.push({ axis: axis++, start, end, step });
    }
  }
  return unsqueeze(
    picks.reduce((rest, pick) => gather(rest, pick.index, pick.axis), slice(x, cuts)),
    added,
  );
}

/** A size of -1 takes the rest. */
function sliceBySize(x: Value, begins: Value, sizes: Value): Value {
  const lengths = dimsIn(sizes);
  if (lengths.length !== x.shape.length) invalid(`it has ${lengths.length} sizes for ${x.shape.length} axes`);
  const ends = where(compare('Less', sizes, 0), END, add(begins, sizes));
  const cuts = lengths.map((length, axis) => {
    const start = boundAt(begins, axis);
    return {
      axis,
      start,
      end:
        length === -1 ? undefined : isKnown(length) && typeof start === 'number' ? start + length : boundAt(ends, axis),
    };
  });
  const made = slice(x, cuts);
  return made === x
    ? x
    : refineShape(
        made,
        lengths.map((length, axis) => (isKnown(length) && length >= 0 ? length : (made.shape[axis] as Dim))),
      );
}

export const SLICING: Operators = {
  StridedSlice: stridedSlice,
  Slice: ({ input }) => sliceBySize(input(), input(1), input(2)),
  Split(operands) {
    const [x, parts] = [operands.input(1), operands.attributes.integer('num_split')];
    if (parts < 1 || parts > MAX_PARTS) unsupported(`a split into ${parts}`);
    return splitEvenly(x, axisIn(x.shape.length, axisAt(operands, 0)), parts);
  },
  SplitV(operands) {
    operands.attributes.ignore('num_split');
    const [x, sizes, axis] = [
      operands.input(),
      numbersIn(operands.input(1), 'the sizes of a split'),
      axisAt(operands, 2),
    ];
    const rest = (): number => sizes.reduce((left, size) => left - Math.max(size, 0), lengthOf(x, axis));
    return split(
      x,
      axis,
      sizes.map((size) => (size < 0 ? rest() : size)),
    );
  },
  ReverseV2(operands) {
    const x = operands.input();
    const made = slice(
      x,
      axesAt(operands, 1).map((axis) => ({ axis, step: -1 })),
    );
    return refineShape(made, x.shape);
  },
};
