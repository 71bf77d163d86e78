import { ONNX_TYPES } from '@inferloom/graph/element-types';
import type { Graph } from '@inferloom/graph/graph';
import type { GraphModel } from '@inferloom/graph/model';
import { foldBlockWeights } from '@inferloom/graph/passes/block-weights';
import { removeDeadCode } from '@inferloom/graph/passes/dead-code';
import { refuse } from '../errors';
import { rootsOf, type TensorBuffer } from '../program/buffers';
import { exportedBy, isLayer } from '../program/kernels';
import { type Program, scheduleFor } from '../program/program';
import { fuse } from './fuse';
import { BASIC, covers } from './lower/basic';
import { type Lowered, lower } from './lower/lower';
import { inSegments } from './segments';
import { workOf } from './work';

function needsExpanding({ nodes, constants, inputs }: Graph): boolean {
  const hasFloat16 = [...inputs, ...constants.values()].some(({ type }) => type === 'float16');
  return (
    hasFloat16 ||
    nodes.some(
      ({ op, domain, attributes }) => domain || /^(If|Attention)$/.test(op) || attributes.to === ONNX_TYPES.float16,
    )
  );
}

/** The basic lowerings come with the compiler. The others are downloaded for a graph that those do not cover. */
async function lowerWithFewest(model: GraphModel): Promise<Lowered> {
  const graph = foldBlockWeights(
    removeDeadCode({ ...model.graph, outputs: model.outputs.map(({ name }) => ({ name })) }),
  );
  const isExpanded = needsExpanding(graph);
  try {
    const lowered = !isExpanded && covers(graph) ? lower({ ...model, graph }, BASIC) : undefined;
    const fed = model.inputs.map(({ name }) => lowered?.tensors.get(name));
    // The full rules may keep in a map what these leave to reference operators.
    if (lowered?.builder.kernels.every((kernel) => kernel.kind !== 'import' || fed.includes(kernel.input.tensor)))
      return lowered;
  } catch {
    // The full set gives the reason, if it refuses too.
  }
  const [{ fullRules, prepare }, { REFERENCE }, rare] = await Promise.all([
    import('./lower/full'),
    import('../program/operators'),
    isExpanded ? import('./expand') : undefined,
  ]);
  return lower({ ...model, graph: prepare(graph, REFERENCE, rare?.expand) }, fullRules(BASIC, REFERENCE));
}

/** Turns a graph into a program. It rejects with `unsupported-model`, and the reason, if it cannot. */
export async function schedule(model: GraphModel): Promise<Program> {
  const { inputs, outputs } = model;
  const { builder, tensors, refine } = await lowerWithFewest(model);
  const { checks } = builder;
  const results = [...outputs.map(({ name }) => tensors.get(name) as TensorBuffer), ...checks];
  const { kernels: unfused } = scheduleFor(results, builder.kernels);
  const layers = unfused.filter(isLayer);
  // The reference operators are no match for ONNX Runtime on a whole model.
  const isComputed = unfused.some(({ kind }) => kind === 'reference');
  if (layers.length === 0 || (isComputed && layers.every(({ kind }) => kind === 'import')))
    refuse('a model with no layer on feature maps');

  const others = unfused.filter((kernel) => !isLayer(kernel));
  const exported = exportedBy(unfused);
  const kernels = inSegments(fuse(refine?.(layers, exported) ?? layers, exported), others);
  const roots = rootsOf(...layers.map(({ output }) => output));
  const keepsItemsApart =
    (roots.length === 1 || roots.every(({ shape }) => shape[0] === 1)) &&
    layers.every(({ kind }) => kind !== 'quantise');
  const isPerItem = inputs.length === 1 && inputs[0]?.shape?.[0] === 1 && keepsItemsApart;
  const batched = model.batched || (isPerItem && outputs.every(({ shape }) => shape?.[0] === 1));
  const work = workOf(kernels, builder);
  return { ...scheduleFor(results, kernels), inputs, outputs, batched, tensors, checks, isPerItem, work };
}
