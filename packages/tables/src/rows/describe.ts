import { fieldsOf, itemKind } from '@inferloom/core';
import { tensorSpecsOf } from '@inferloom/core/run/stacking';
import type { WorkerPipeline } from '@inferloom/runtime/service/worker-pipeline';
import type { RowOutput, RowsDescription } from './columns';

export function describeRows(pipeline: WorkerPipeline): RowsDescription {
  const { plan, states } = pipeline.loaded;
  const specs = tensorSpecsOf(plan, states);
  const outputs = fieldsOf(plan.outputKinds).map(({ name, kind }): RowOutput => {
    const reference = plan.outputs[name];
    const node = plan.nodes.find((each) => each.name === reference?.name);
    const isRowwise = node !== undefined && 'step' in node && node.step.rowwise !== undefined;
    return {
      name,
      kind,
      spec: specs.outputs[name],
      isListOfOne: isRowwise && reference?.path.length === 1 && itemKind(kind) !== undefined,
    };
  });
  return { inputs: plan.inputs, tensors: specs.inputs, outputs, notices: pipeline.report().notices };
}
