import { apply, cast, divide, subtract } from '@inferloom/graph/build/elementwise';
import { numbersIn } from '@inferloom/graph/build/known';
import { lengthsOf } from '@inferloom/graph/build/move';
import { sqrt, squared } from '@inferloom/graph/build/normalisation';
import { reduce } from '@inferloom/graph/build/reduce';
import { flat, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { integers, scalar } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { asTensorFlow, integerAt, type Operands, type Operator, type Operators, tableOf } from './operands';

const EVERY_AXIS = 2 ** 31 - 1;

function axesOf({ x, inputs, axes, integers: own }: Operands): number[] {
  const given = inputs[1] ? numbersIn(inputs[1], 'a list of axes') : [...axes, ...own];
  return given.length === 0 || given[0] === EVERY_AXIS ? count(x.shape.length) : given;
}

const reducing =
  (op: string, before = (x: Value): Value => x): Operator =>
  (operands) =>
    asTensorFlow(op, [before(operands.x), integers(axesOf(operands))], { keep_dims: operands.flags[0] ?? false });

const absolute = (x: Value): Value => apply('Abs', [x]);

function variance(operands: Operands): Value {
  const [{ x, switches }, axes] = [operands, axesOf(operands)];
  const sumOfSquares = reduce(
    'ReduceSum',
    squared(subtract(x, reduce('ReduceMean', x, axes))),
    axes,
    switches.includes('keepDims'),
  );
  const size = cast(reduce('ReduceProd', lengthsOf(x, ...axes), [0], false), x.type);
  // Once it has loaded a file, ND4J corrects every variance for bias, and a deviation only if asked.
  const isCorrected = operands.op === 'var' || switches.includes('biasCorrected');
  return divide(sumOfSquares, subtract(size, Number(isCorrected)));
}

const argExtreme =
  (op: string): Operator =>
  (operands) => {
    const [{ x, flags }, axes] = [operands, axesOf(operands)];
    if (axes.length > 1 && axes.length < x.shape.length) unsupported('an index over several axes');
    const found = asTensorFlow(op, axes.length > 1 ? [flat(x), scalar('int32', 0)] : [x, integers(axes)]);
    return flags[0] ? unsqueeze(found, axes) : found;
  };

export const REDUCTION: Operators = {
  ...tableOf(
    'reduce_sum=Sum reduce_mean=Mean reduce_max=Max reduce_min=Min reduce_prod=Prod reduce_norm2=EuclideanNorm',
    reducing,
  ),
  ...tableOf('argmax=ArgMax argmin=ArgMin', argExtreme),
  reduce_norm1: reducing('Sum', absolute),
  reduce_normmax: reducing('Max', absolute),
  reduce_sqnorm: reducing('Sum', squared),
  var: variance,
  std: (operands) => sqrt(variance(operands)),
  cumsum(operands) {
    const { x, inputs, integers: own } = operands;
    if (own.length > 3) unsupported('a sum over several axes');
    const axis = inputs[1] ?? scalar('int32', integerAt(operands, 2));
    return asTensorFlow('Cumsum', [x, axis], { exclusive: own[0] === 1, reverse: own[1] === 1 });
  },
};
