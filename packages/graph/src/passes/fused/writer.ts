import { InferloomError, sizeOf } from '@inferloom/core';
import type { GraphBuilder } from '../../builder';
import { constantOf, numbersOf } from '../../constants';
import type { Attributes, Constant, Graph, Node } from '../../graph';
import { attributesOf } from '../../nodes';
import { unknown } from '../../ops/dims';
import { fold } from '../../ops/fold';
import { MAX_SHAPE_LENGTH } from '../../ops/operands';
import { type Inputs, infer, type Operand } from '../../ops/operator';
import { operatorNamed } from '../../ops/table';

/** Gives the value of each of the node's outputs, or `undefined` to leave the node as it is. */
export type Expansion = (node: Node, writer: Writer) => (string | undefined)[] | undefined;

/** The type and shape of each value so far, where the operator table can tell them. */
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

/** Adds nodes and constants to a graph, and infers what they give. A method that adds a value gives its name. */
export class Writer {
  readonly #builder: GraphBuilder;
  readonly operands: Operands;

  constructor(builder: GraphBuilder, operands: Operands) {
    this.#builder = builder;
    this.operands = operands;
  }

  several(op: string, inputs: string[], attributes: Attributes, count: number): string[] {
    const outputs = this.#builder.opWithOutputs(op, inputs, attributes, count);
    this.operands.addNode({ op, inputs, outputs, attributes });
    return outputs;
  }

  op(op: string, inputs: string[], attributes: Attributes = {}): string {
    return this.several(op, inputs, attributes, 1)[0] as string;
  }

  /** `term` is an optional input. */
  plus(value: string, term: string | undefined): string {
    return term ? this.op('Add', [value, term]) : value;
  }

  scalar(value: number): string {
    return this.#constant(constantOf('float32', [], Float32Array.of(value)));
  }

  integers(values: number[], shape = [values.length]): string {
    return this.#constant(constantOf('int64', shape, BigInt64Array.from(values, BigInt)));
  }

  /** 0, 1, 2 and so on, for the length of one of a value's axes. */
  positions(value: string, axis: number): string {
    const length = this.op('Gather', [this.op('Shape', [value]), this.integers([axis], [])]);
    return this.op('Range', [this.integers([0], []), length, this.integers([1], [])]);
  }

  #constant(constant: Constant): string {
    const name = this.#builder.addConstant(constant);
    this.operands.addConstant(name, constant);
    return name;
  }
}
