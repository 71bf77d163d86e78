import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Table } from '../../flatbuffer-table';
import type { Operation } from '../document';
import type { Translated } from '../quantisation';

/** What a translator is given. An operator's options are read by the numbers of their fields in schema.fbs. */
export class Operands {
  readonly operation: Operation;
  readonly #inputs: (Translated | undefined)[];
  readonly #options?: Table;

  constructor(operation: Operation, inputs: (Translated | undefined)[]) {
    this.operation = operation;
    this.#inputs = inputs;
    this.#options = operation.options;
  }

  has(index: number): boolean {
    return this.#inputs[index] !== undefined;
  }

  tensor(index: number): Translated {
    return this.#inputs[index] ?? invalid(`it has no input ${index}`);
  }

  /** As real numbers, if it is quantised. */
  input(index = 0): Value {
    return this.tensor(index).real;
  }

  get inputs(): Value[] {
    return this.#inputs.map((_, index) => this.input(index));
  }

  integer(field: number, fallback = 0): number {
    return this.#options?.number(field, 'int32', fallback) ?? fallback;
  }

  integers(field: number): number[] {
    return this.#options?.numbers(field, 'int32') ?? [];
  }

  float(field: number): number {
    return this.#options?.number(field, 'float32') ?? 0;
  }

  /** The number of a member of an enum. */
  choice(field: number): number {
    return this.#options?.number(field, 'int8') ?? 0;
  }

  flag(field: number): boolean {
    return this.choice(field) !== 0;
  }

  /** Applies the fused activation that this field names. */
  activate(field: number, x: Value): Value {
    const code = this.choice(field);
    return (ACTIVATIONS[code] ?? unsupported(`the fused activation ${code}`))(x);
  }
}

const relu = (x: Value): Value => (g.isFloat(x.type) ? g.relu(x) : g.max(x, 0));

const ACTIVATIONS: ((x: Value) => Value)[] = [(x) => x, relu, (x) => g.clip(x, -1, 1), (x) => g.clip(x, 0, 6), g.tanh];

export type Operator = (operands: Operands) => Value | Value[];
export type Operators = Record<string, Operator>;
