// Nodes that have no layer. They are folded if their inputs are known at load, and else run by reference operators.

import { sizeOf } from '@inferloom/core';
import { constantOf } from '@inferloom/graph/constants';
import type { Constant } from '@inferloom/graph/graph';
import { isKnown } from '@inferloom/graph/ops/dims';
import { fold as foldShapes } from '@inferloom/graph/ops/fold';
import { listOf, MAX_SHAPE_LENGTH } from '@inferloom/graph/ops/operands';
import {
  canEvaluate,
  type Evaluated,
  evaluate,
  type Inputs,
  infer,
  type Operand,
  type Operator,
} from '@inferloom/graph/ops/operator';
import { allocateNumbers } from '@inferloom/graph/tensor/cast';
import { contiguous } from '@inferloom/graph/tensor/move';
import { refuse } from '../../errors';
import { type Builder, type Inferred, type Node, operandOf, type ReferenceValue, type Value } from './values';

/** A few bytes of a file can ask for any amount of memory or time, so folding has limits. */
const [MOST_FOLDED, MOST_FOLDED_WORK] = [2 ** 24, 2 ** 42];

export function operatorOf(node: Node): Operator {
  const { op, builder, inputs } = node;
  const operator = Object.hasOwn(builder.operators, op) ? builder.operators[op] : undefined;
  if (!operator?.evaluate) refuse(`"${op}"`);
  return canEvaluate(operator, node) && inputs[0] ? operator : refuse(`this ${op}`);
}

/** The output, for inputs that all have their elements. */
export function fold(node: Node, inputs: (Operand | undefined)[]): Evaluated {
  const output = evaluate(operatorOf(node), inputs as Inputs<Evaluated>, node);
  return { type: output.type, shape: output.shape, data: contiguous(output) };
}

/** Infers the output. The elements of shapes are followed too, so that a Reshape knows what it is given. */
export function inferOutput(node: Node, when: keyof Inferred): Operand | undefined {
  const operator = operatorOf(node);
  const inputs = node.inputs.map((input) => operandOf(input, when)) as Inputs<Operand>;
  if (node.inputs.some((input, index) => input && !inputs[index])) return undefined;
  try {
    const output = infer(operator, inputs, node);
    const isShort = sizeOf(output.shape as number[]) <= MAX_SHAPE_LENGTH;
    // Weights are not read, since they may first have to be made.
    const lists = inputs.map(
      (each) =>
        each && (sizeOf(each.shape as number[]) <= MAX_SHAPE_LENGTH ? each : { type: each.type, shape: each.shape }),
    );
    return {
      ...output,
      data: isShort ? foldShapes(node.op, operator, lists as Inputs<Operand>, node, output) : undefined,
    };
  } catch {
    // A run finds out the rank, or reports the mismatch.
    return undefined;
  }
}

/** A tensor attribute is copied, since the program outlives the model's file. */
function detached(attribute: unknown): unknown {
  const { type, shape, bytes } = (attribute ?? {}) as Constant;
  return bytes ? constantOf(type as Evaluated['type'], shape, new Uint8Array(bytes)) : attribute;
}

export function referenceValue(node: Node): ReferenceValue {
  const { op, opset, index, count } = node;
  const attributes = Object.fromEntries(Object.entries(node.attributes).map(([name, each]) => [name, detached(each)]));
  return {
    kind: 'reference',
    op,
    call: { attributes, opset, index, count },
    inputs: node.inputs.map((each) => (op === 'Shape' && each?.kind === 'map' ? { ...each, isShapeOnly: true } : each)),
    moves: operatorOf(node).moves ?? 0,
    always: inferOutput(node, 'always'),
    typical: inferOutput(node, 'typical'),
  };
}

/** Exporters work out the same shapes and masks again in every layer. This gives the first value that is equal. */
function earliest({ equals }: Builder, value: ReferenceValue): Value {
  function keyOf(each?: Value): unknown {
    const operand = each?.kind === 'map' ? undefined : operandOf(each);
    if (operand && sizeOf(operand.shape as number[]) <= MAX_SHAPE_LENGTH && operand.data)
      return [operand.type, operand.shape, listOf(operand)?.map((x) => (Object.is(x, -0) ? '-0' : String(x)))];
    if (each && !equals.has(each)) equals.set(each, equals.size);
    return equals.get(each);
  }
  const key = JSON.stringify(
    value.always?.data ? keyOf(value) : [value.op, value.call, value.inputs.map(keyOf)],
    (_, x) => (typeof x === 'number' ? String(x) : x),
  );
  if (!equals.has(key)) equals.set(key, value);
  return equals.get(key) as Value;
}

export function lowerToReference(node: Node): Value {
  if (node.inputs.every((input) => !input || input.kind === 'constant')) {
    const arrays = node.inputs.map((input) => operandOf(input));
    const { moves, isElementwise } = operatorOf(node);
    const size = sizeOf(infer(operatorOf(node), arrays as Inputs<Operand>, node).shape as number[]);
    const largest = Math.max(...arrays.map((each) => sizeOf((each?.shape ?? []) as number[])));
    // A product's work is at most its output's size times an operand's.
    if (size > Math.max(MOST_FOLDED, largest) || (!moves && !isElementwise && size * largest > MOST_FOLDED_WORK))
      refuse('so large a constant');
    return { kind: 'constant', array: fold(node, arrays) };
  }
  const value = referenceValue(node);
  const lengths = listOf(value.always);
  if (!value.always || !lengths?.every(isKnown)) return earliest(node.builder, value);
  const { type, shape } = value.always as Evaluated;
  return {
    kind: 'constant',
    array: { type, shape, data: allocateNumbers(type, lengths.length).map((_, i) => lengths[i] as number) },
  };
}
