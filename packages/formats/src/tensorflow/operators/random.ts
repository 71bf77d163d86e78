// Dropout draws numbers from [0, 1) and then compares or floors them. At a rate of 0, all of that folds.

import * as g from '@inferloom/graph/build';
import { dimsIn, type Value } from '@inferloom/graph/build';
import { comparing } from './logic';
import { fillOf, type Operator, type Operators } from './operands';

/** The constant that was added to a uniform draw, if the value is just such a sum. */
function shiftOf({ node }: Value, depth = 3): number | undefined {
  if (node?.op === 'RandomUniformLike') return 0;
  if (node?.op !== 'Add' || depth === 0) return undefined;
  const [a, b] = node.inputs as [Value, Value];
  const [draw, shift] =
    fillOf(a) === undefined ? [shiftOf(a, depth - 1), fillOf(b)] : [shiftOf(b, depth - 1), fillOf(a)];
  return draw === undefined || shift === undefined ? undefined : draw + shift;
}

const randomLike =
  (op: string): Operator =>
  ({ input, attributes }) => {
    const seed = (attributes.number('seed', 0) + attributes.number('seed2', 0)) % 2 ** 24;
    const like = g.expand(g.scalar(attributes.type('dtype'), 0), input());
    return g.emit(op, [like], seed ? { seed: { float: seed } } : {}, { shape: dimsIn(input()) });
  };

/** The tensor that gave a draw its shape, so that the draw itself is not needed for that. */
function patternOf(x: Value): Value {
  const [a, b] = (x.node?.inputs ?? []) as [Value, Value];
  return x.node?.op === 'Add' ? patternOf(fillOf(a) === undefined ? a : b) : a;
}

export const RANDOM: Operators = {
  RandomUniform: randomLike('RandomUniformLike'),
  RandomStandardNormal: randomLike('RandomNormalLike'),
  Floor({ input }) {
    const [x, shift] = [input(), shiftOf(input())];
    const isConstantResult = Number.isInteger(shift) && patternOf(x).shape.length === x.shape.length;
    return isConstantResult ? g.fullLike(patternOf(x), shift as number) : g.apply('Floor', [x]);
  },
  GreaterEqual(operands) {
    const [x, bound] = [operands.input(0), operands.input(1)];
    const isAlwaysTrue = bound.shape.length === 0 && (shiftOf(x) ?? Number.NaN) >= (fillOf(bound) ?? Number.NaN);
    return isAlwaysTrue ? g.fullLike(patternOf(x), 1, 'bool') : comparing('GreaterOrEqual')(operands);
  },
};
