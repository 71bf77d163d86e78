import type { GraphModel } from '@inferloom/graph/model';
import { foldBlockWeights } from '@inferloom/graph/passes/block-weights';
import { refuse } from '../errors';
import { rootOf, type TensorBuffer } from '../program/buffers';
import { exportedBy, isLayer, type Kernel } from '../program/kernels';
import { type Program, scheduleFor } from '../program/program';
import { fuse } from './fuse';
import { lower } from './lower/lower';
import { workOf } from './work';

/** Turns a graph into a program. It rejects with `unsupported-model`, and the reason, if it cannot. */
export async function schedule(model: GraphModel): Promise<Program> {
  const { inputs, outputs } = model;
  const [builder, tensors] = await lower({ ...model, graph: foldBlockWeights(model.graph) });
  const results = outputs.map(({ name }) => tensors.get(name) as TensorBuffer);
  const { kernels: unfused } = scheduleFor(results, builder.kernels);
  const layers = unfused.filter(isLayer);
  // The reference operators are no match for ONNX Runtime on a whole model.
  const isComputed = unfused.some(({ kind }) => kind === 'reference');
  if (layers.length === 0 || (isComputed && layers.every(({ kind }) => kind === 'import')))
    refuse('a model with no layer on feature maps');

  // A segment needs nothing but its import's tensor, so all its layers can follow the import.
  const fused = fuse(layers, exportedBy(unfused));
  const kernels = unfused.flatMap((kernel): Kernel[] => {
    if (kernel.kind === 'import') return fused.filter(({ input }) => rootOf(input) === kernel.input);
    return isLayer(kernel) ? [] : [kernel];
  });
  const isPerItem = inputs.length === 1 && inputs[0]?.shape?.[0] === 1;
  const batched = model.batched || (isPerItem && outputs.every(({ shape }) => shape?.[0] === 1));
  const work = workOf(kernels, builder, model);
  return { ...scheduleFor(results, kernels), inputs, outputs, batched, tensors, isPerItem, work };
}
