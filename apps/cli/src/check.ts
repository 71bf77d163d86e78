import { stepsOf } from '@inferloom/core';
import { type ModelFlags, prepareTarget } from './target';
import { plural, printable } from './terminal';

export async function check(pipeline: string, flags: ModelFlags): Promise<void> {
  const { plan } = await prepareTarget(pipeline, flags);
  const models = Object.entries(plan.models);
  const lines = [
    `${pipeline} is valid: ${plural(stepsOf(plan).length, 'step')}, ${plural(models.length, 'model')}.`,
    `  inputs: ${Object.keys(plan.inputs).join(', ')}`,
    `  outputs: ${Object.keys(plan.outputs).join(', ')}`,
    ...models.map(([name, { source }]) => `  model ${name}: ${source}`),
  ];
  console.log(printable(lines.join('\n')));
}
