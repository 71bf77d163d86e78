import { GraphBuilder } from '@inferloom/graph/builder';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import type { StoredWeight, StoredWeights } from '../../safetensors/read';
import { Weights } from '../../weights';

/** A value of the graph, with the length of its axis of channels. */
export interface Features {
  name: string;
  width: number;
}

/** A graph that is being built from a checkpoint's weights. */
export class Network extends GraphBuilder {
  readonly weights: Weights<StoredWeight>;

  constructor(weights: StoredWeights) {
    super();
    this.weights = new Weights(weights);
  }

  /** A constant that shares the weight's memory. */
  stored({ shape, data, file }: StoredWeight): string {
    return this.addConstant({ type: 'float32', shape, bytes: data, file });
  }

  /** Takes a weight of the checkpoint as a constant. */
  weight(name: string, shape: (number | null)[]): string {
    return this.stored(this.weights.take(name, shape));
  }

  scalar(value: number): string {
    return this.constant(Float32Array.of(value), []);
  }

  integer(value: number): string {
    return this.constant(BigInt64Array.of(BigInt(value)), []);
  }

  /** An operator whose result is as wide as its first input. */
  apply(op: string, { name, width }: Features, ...others: string[]): Features {
    return { name: this.op(op, [name, ...others]), width };
  }

  add(a: Features, b: Features): Features {
    return this.apply('Add', a, b.name);
  }

  reshape(value: string, shape: number[]): string {
    return this.op('Reshape', [value, this.integers(shape)]);
  }

  /** The length of one axis, as a scalar. */
  lengthOf(value: string, axis: number): string {
    return this.op('Gather', [this.op('Shape', [value]), this.integer(axis)]);
  }

  /** 0, 1, 2 and so on along one axis of a value. */
  indicesAlong(value: string, axis: number): string {
    return this.op('Range', [this.integer(0), this.lengthOf(value, axis), this.integer(1)]);
  }

  toFloats(value: string): string {
    return this.op('Cast', [value], { to: ONNX_TYPES.float32 });
  }

  /** A constant of [1, tokens, width], once for each item of `batch`. */
  repeatFor(batch: string, constant: string): string {
    const items = this.op('Shape', [batch], { end: 1 });
    return this.op('Expand', [constant, this.op('Concat', [items, this.integers([1, 1])], { axis: 0 })]);
  }
}
