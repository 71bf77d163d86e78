import type { GraphBuilder } from '../../builder';
import { constantOf } from '../../constants';
import type { Attributes, Constant, Node } from '../../graph';
import type { Operands } from '../operands';

/** Gives the value of each of the node's outputs, or `undefined` to leave the node as it is. */
export type Expansion = (node: Node, writer: Writer) => (string | undefined)[] | undefined;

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
