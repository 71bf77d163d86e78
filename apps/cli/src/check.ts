import { capturesOf, offloadedOf, type PlanNode, stepsOf } from '@inferloom/core';
import { isOvms } from '@inferloom/ovms/index';
import { prepareOpened } from '@inferloom/runtime/service/prepare';
import { checkOvms } from '../../../packages/compat/ovms/src/cli/check';
import { type ModelFlags, openTarget, printNotices } from './target';
import { plural, printable } from './terminal';

/** What leaves the device for a step, so that nobody sends a whole frame unawares. */
function describeOffload(node: PlanNode): string {
  const sent = capturesOf(node).map(({ name, path }) => [name, ...path].join('.'));
  return `  ${node.where.step} ${node.runOn === 'auto' ? 'may run' : 'runs'} on the server, and sends: ${sent.join(', ') || 'nothing'}`;
}

export async function check(pipeline: string, flags: ModelFlags): Promise<void> {
  const opened = await openTarget(pipeline, flags);
  if (isOvms(opened)) return checkOvms(pipeline, opened);
  const { plan, notices = [] } = await prepareOpened(opened, { draft: true });
  printNotices(notices);
  const models = Object.entries(plan.models);
  const lines = [
    `${pipeline} is valid: ${plural(stepsOf(plan).length, 'step')}, ${plural(models.length, 'model')}.`,
    `  inputs: ${Object.keys(plan.inputs).join(', ')}`,
    `  outputs: ${Object.keys(plan.outputs).join(', ')}`,
    ...models.map(([name, { source }]) => `  model ${name}: ${source}`),
    ...offloadedOf(plan).map(describeOffload),
  ];
  console.log(printable(lines.join('\n')));
}
