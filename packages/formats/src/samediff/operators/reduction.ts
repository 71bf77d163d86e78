import * as g from '@inferloom/graph/build';
import { count, unsupported, type Value } from '@inferloom/graph/build';
import { forOperators } from '../../tables';
import { asTensorFlow, integerAt, type Operands, type Operator, type Operators } from './operands';

const EVERY_AXIS = 2 ** 31 - 1;

function axesOf({ x, inputs, axes, integers: own }: Operands): number[] {
  const given = inputs[1] ? g.numbersIn(inputs[1], 'a list of axes') : [...axes, ...own];
  return given.length === 0 || given[0] === EVERY_AXIS ? count(x.shape.length) : given;
}

const reducing =
  (op: string, before = (x: Value): Value => x): Operator =>
  (operands) =>
    asTensorFlow(op, [before(operands.x), g.integers(axesOf(operands))], { keep_dims: operands.flags[0] ?? false });

function variance(operands: Operands): Value {
  const [{ x, switches }, axes] = [operands, axesOf(operands)];
  const squares = g.sumOfSquares(g.subtract(x, g.reduce('ReduceMean', x, axes)), axes, switches.includes('keepDims'));
  const size = g.cast(g.reduce('ReduceProd', g.lengthsOf(x, ...axes), [0], false), x.type);
  // Once it has loaded a file, ND4J corrects every variance for bias, and a deviation only if asked.
  const isCorrected = operands.op === 'var' || switches.includes('biasCorrected');
  return g.divide(squares, g.subtract(size, Number(isCorrected)));
}

const argExtreme =
  (op: string): Operator =>
  (operands) => {
    const [{ x, flags }, axes] = [operands, axesOf(operands)];
    if (axes.length > 1 && axes.length < x.shape.length) unsupported('an index over several axes');
    const found = asTensorFlow(op, axes.length > 1 ? [g.flat(x), g.scalar('int32', 0)] : [x, g.integers(axes)]);
    return flags[0] ? g.unsqueeze(found, axes) : found;
  };

export const REDUCTION: Operators = {
  ...forOperators('reduce_sum=Sum reduce_mean=Mean reduce_max=Max reduce_min=Min reduce_prod=Prod', reducing),
  reduce_norm2: reducing('EuclideanNorm'),
  ...forOperators('argmax=ArgMax argmin=ArgMin', argExtreme),
  reduce_norm1: reducing('Sum', g.abs),
  reduce_normmax: reducing('Max', g.abs),
  reduce_sqnorm: reducing('Sum', g.squared),
  var: variance,
  std: (operands) => g.sqrt(variance(operands)),
  cumsum(operands) {
    const { x, inputs, integers: own } = operands;
    if (own.length > 3) unsupported('a sum over several axes');
    const axis = inputs[1] ?? g.scalar('int32', integerAt(operands, 2));
    return asTensorFlow('Cumsum', [x, axis], { exclusive: own[0] === 1, reverse: own[1] === 1 });
  },
};
