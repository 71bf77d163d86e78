import { type ModelFlags, plural, print, printNotices } from '@inferloom/command';
import { capturesOf, offloadedOf, type PlanNode, stepsOf } from '@inferloom/core';
import { prepareOpened } from '@inferloom/runtime/service/prepare';
import { readConfig } from './configs';

/** Lists the values that an offloaded step sends, so that the user notices if whole frames leave the device. */
function describeOffload(node: PlanNode): string {
  const sent = capturesOf(node).map(({ name, path }) => [name, ...path].join('.'));
  return `  ${node.where.step} ${node.runOn === 'auto' ? 'may run' : 'runs'} on the server, and sends: ${sent.join(', ') || 'nothing'}`;
}

export async function check(pipeline: string, flags: ModelFlags): Promise<void> {
  const { opened, hooks } = await readConfig(pipeline, flags);
  if (hooks?.check) return hooks.check(opened, pipeline);
  const { plan, notices = [] } = await prepareOpened(opened, { draft: true });
  printNotices(notices);
  const models = Object.entries(plan.models);
  print(
    `${pipeline} is valid: ${plural(stepsOf(plan).length, 'step')}, ${plural(models.length, 'model')}.`,
    `  inputs: ${Object.keys(plan.inputs).join(', ')}`,
    `  outputs: ${Object.keys(plan.outputs).join(', ')}`,
    ...models.map(([name, { source }]) => `  model ${name}: ${source}`),
    ...offloadedOf(plan).map(describeOffload),
  );
}
