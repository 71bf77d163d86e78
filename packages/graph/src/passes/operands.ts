import { InferloomError, sizeOf } from '@inferloom/core';
import { numbersOf } from '../constants';
import type { Constant, Graph, Node } from '../graph';
import { attributesOf } from '../nodes';
import { unknown } from '../ops/dims';
import { fold } from '../ops/fold';
import { MAX_SHAPE_LENGTH } from '../ops/operands';
import { type Inputs, infer, type Operand } from '../ops/operator';
import { operatorNamed } from '../ops/table';

/** For a pass: the type and shape of each value so far, and the elements of short ones, where the table can tell them. */
export class Operands extends Map<string, Operand> {
  readonly #opset: number;

  constructor({ inputs, constants, opset }: Graph) {
    super();
    this.#opset = opset;
    for (const { name, type, shape } of inputs)
      if (typeof type === 'string' && shape) this.set(name, { type, shape: shape.map((dim) => dim ?? unknown()) });
    for (const [name, constant] of constants) this.addConstant(name, constant);
  }

  addConstant(name: string, constant: Constant): void {
    const { type, shape } = constant;
    const numbers = sizeOf(shape) <= MAX_SHAPE_LENGTH ? numbersOf(constant) : undefined;
    if (typeof type === 'string') this.set(name, { type, shape, data: numbers && Float64Array.from(numbers) });
  }

  addNode(node: Pick<Node, 'op' | 'inputs' | 'outputs' | 'attributes'>): void {
    const [operator, inputs] = [operatorNamed(node.op), node.inputs.map((name) => this.get(name)) as Inputs<Operand>];
    if (!operator || !inputs[0] || node.inputs.some((name, at) => name && !inputs[at])) return;
    for (const [index, name] of node.outputs.entries()) {
      const call = { attributes: attributesOf(node), opset: this.#opset, index, count: node.outputs.length };
      try {
        const output = infer(operator, inputs, call);
        const isShort = sizeOf(output.shape as number[]) <= MAX_SHAPE_LENGTH;
        if (name)
          this.set(name, { ...output, data: isShort ? fold(node.op, operator, inputs, call, output) : undefined });
      } catch (thrown) {
        // The engine reports what is wrong with the node.
        if (!(thrown instanceof InferloomError)) throw thrown;
      }
    }
  }
}
