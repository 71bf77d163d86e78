import { type AnyStep, castTensor, defineStep, describeTensor, failure, sizeOf, type Tensor } from '@inferloom/core';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type * as z from 'zod/mini';
import { type Dimension, describeSpec, intersect, type Spec, toTensorSpec } from '../spec';

export type Floats = Tensor<'float32'>;

export interface NodePorts<In extends string = string, Out extends string = string> {
  inputs: Record<In, Spec>;
  outputs: Record<Out, Spec>;
}

/** One of OVMS's own custom nodes: a step, and what the translator needs to know of it before a run. */
export interface StockNode {
  /** As in `libcustom_node_NAME.so`. */
  name: string;
  step: AnyStep;
  options: z.ZodMiniObject;
  ports(options: unknown): NodePorts;
}

interface Definition<Schema extends z.ZodMiniObject, In extends string, Out extends string> {
  name: string;
  description: string;
  options: Schema;
  inputs: In[];
  outputs: Out[];
  /** `given` has the shapes of the inputs, where they are known. */
  ports(options: z.output<Schema>, given?: Partial<Record<In, Spec>>): NoInfer<NodePorts<In, Out>>;
  /** The inputs fit `ports`. */
  run(inputs: Record<In, Floats>, options: z.output<Schema>): NoInfer<Record<Out, Tensor>>;
}

export const floats = (...shape: Dimension[]): Spec => ({ type: 'float32', shape });

export const zeros = (shape: number[]): Floats => ({ type: 'float32', shape, data: new Float32Array(sizeOf(shape)) });

export function stockNode<Schema extends z.ZodMiniObject, In extends string, Out extends string>(
  node: Definition<Schema, In, Out>,
): StockNode {
  const { name, description, options, ports } = node;
  const tensors = (names: string[]) => Object.fromEntries(names.map((port) => [port, 'tensor' as const]));
  const step = defineStep({
    name: `ovms.${name}`,
    description,
    options: options as StandardSchemaV1<unknown, z.output<Schema>>,
    inputs: tensors(node.inputs),
    outputs: tensors(node.outputs),
    load: ({ options: settings }) => ({ settings, wanted: ports(settings).inputs }),
    run(given, { state: { settings, wanted } }) {
      const inputs = node.inputs.map((port) => [port, conform(given[port] as Tensor, wanted[port], port)]);
      return node.run(Object.fromEntries(inputs), settings);
    },
    shapes(given, { settings }) {
      const specs = Object.entries<Spec>(ports(settings, given as Partial<Record<In, Spec>>).outputs);
      return Object.fromEntries(specs.map(([port, spec]) => [port, toTensorSpec(spec)]));
    },
  });
  return { name, step, options, ports: ports as StockNode['ports'] };
}

function conform(tensor: Tensor, wanted: Spec, port: string): Floats {
  if (intersect({ shape: tensor.shape }, wanted)) return castTensor(tensor, 'float32');
  const reason = `The input "${port}" takes ${describeSpec(wanted)}, but got ${describeTensor(tensor)}.`;
  throw failure('tensor-mismatch', reason, "Give it that shape, or correct the node's sizes and layout.");
}
