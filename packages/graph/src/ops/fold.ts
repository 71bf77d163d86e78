// Constant folding. It also follows the elements of computed shapes, of which some are free lengths.
import { sizeOf } from '@inferloom/core';
import { contiguous } from '../tensor/move';
import { broadcast, type View } from '../tensor/view';
import { count, type Dim, isKnown, product, quotient, unknown } from './dims';
import { dimsIn, MAX_SHAPE_LENGTH } from './operands';
import {
  type Call,
  canEvaluate,
  type Evaluated,
  type Inputs,
  type Operand,
  type Operator,
  type TensorType,
} from './operator';

/** Folding may make a constant of this many elements, or one as large as an input. */
const MAX_ELEMENTS = 2 ** 22;

/** What is still known of an element-wise result when an operand is a free length. */
const ON_FREE: Record<string, (a: Dim, b: Dim, c: Dim) => Dim | undefined> = {
  Cast: (a) => a,
  Add: (a, b) => (b === 0 ? a : undefined),
  Mul: (a, b) => ([a, b].every((dim) => !isKnown(dim) || Number.isInteger(dim)) ? product([a, b]) : undefined),
  Div: quotient,
  // A free length is never negative, and exporters ask whether it is -1.
  Equal: (a, b) => (a === b ? 1 : [a, b].some((dim) => isKnown(dim) && dim < 0) ? 0 : undefined),
  Where: (condition, a, b) => (isKnown(condition) ? (condition ? a : b) : undefined),
};

/** Free lengths lie in a plain array, and constants in a typed one. */
const isConstant = (input: Operand | undefined): boolean => !input || ArrayBuffer.isView(input.data);

/** The elements of an output of this type and shape, or `undefined` if they are not known or not worth storing. */
export function fold(
  op: string,
  operator: Operator | undefined,
  inputs: Inputs<Operand>,
  call: Call,
  { type, shape }: TensorType,
): ArrayLike<Dim> | undefined {
  if (!canEvaluate(operator, call) || operator.isCostly || !shape.every(isKnown)) return undefined;
  if (op === 'Shape') return inputs[0].shape.slice(call.attributes.start as number, call.attributes.end as number);
  if (op === 'Size') return [product(inputs[0].shape)];
  const { isElementwise, moves = 0 } = operator;
  const run = (given: unknown[]): ArrayLike<Dim> =>
    contiguous(operator.evaluate?.(given as Inputs<Evaluated>, call, { type, shape }) as View);
  const size = sizeOf(shape);
  // The other axes of an empty tensor may be of any length.
  if (size === 0) return new Float64Array();
  const largest = inputs.reduce((most, input) => Math.max(most, input?.data?.length ?? 0), 0);
  // A reduction of a large constant would take time that the size of its result does not show.
  if (!isElementwise && !moves && largest > MAX_SHAPE_LENGTH) return undefined;
  if (inputs.every(isConstant)) return size <= Math.max(MAX_ELEMENTS, largest) ? run(inputs) : undefined;

  const operands = inputs.slice(0, moves || undefined).filter((input) => input !== undefined);
  // One part of a shape that is computed must not hide the others.
  const joinsShapes = moves > 1 && shape.length === 1 && type.includes('int');
  if (size > MAX_SHAPE_LENGTH || !(joinsShapes || operands.every(({ data }) => data))) return undefined;
  if (moves) {
    const rest = inputs.slice(moves);
    return rest.every(isConstant) ? run([...operands.map((x) => ({ ...x, data: dimsIn(x) })), ...rest]) : undefined;
  }
  if (!isElementwise)
    return op === 'ReduceProd' && size === 1 ? [product(dimsIn(inputs[0]))] : count(size).map(unknown);

  // A free length is evaluated as NaN, and the results that it reaches are replaced.
  const numbers = run(inputs.map((x) => x && { ...x, data: Float64Array.from(dimsIn(x), Number) }));
  const columns = operands.map((x) => contiguous(broadcast({ shape: x.shape as number[], data: dimsIn(x) }, shape)));
  return Array.from(numbers, (number, i) => {
    const dims = columns.map((column) => column[i]) as [Dim, Dim, Dim];
    return dims.every(isKnown)
      ? number
      : ((type === 'bool' && op === 'Cast' ? undefined : ON_FREE[op]?.(...dims)) ?? unknown());
  });
}
