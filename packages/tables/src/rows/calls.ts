import { fieldsOf, itemKind } from '@inferloom/core';
import { tensorSpecsOf } from '@inferloom/core/run/stacking';
import type { Handlers } from '@inferloom/runtime/service/serve';
import type { WorkerPipeline } from '@inferloom/runtime/service/worker-pipeline';
import type { RowOutput, Rows, RowsDescription, ScoredRows } from './columns';
import { scoreRows } from './score';

/** The calls that scoring a table adds to a worker in Node. */
export interface RowCalls {
  describeRows(): RowsDescription;
  /** For the user's own tables, never for a server's requests: a string may be an image's path. */
  scoreRows(rows: Rows): ScoredRows;
}

export const rowCalls: Handlers<RowCalls> = { describeRows, scoreRows };

function describeRows(pipeline: WorkerPipeline): RowsDescription {
  const { plan, states } = pipeline.loaded;
  const specs = tensorSpecsOf(plan, states);
  const outputs = fieldsOf(plan.outputKinds).map(({ name, kind }): RowOutput => {
    const reference = plan.outputs[name];
    const node = plan.nodes.find((each) => each.name === reference?.name);
    const isRowwise = node !== undefined && 'step' in node && node.step.rowwise !== undefined;
    const isListOfOne = isRowwise && reference?.path.length === 1 && itemKind(kind) !== undefined;
    return { name, kind, spec: specs.outputs[name], isListOfOne };
  });
  return { inputs: plan.inputs, tensors: specs.inputs, outputs, notices: pipeline.report().notices };
}
