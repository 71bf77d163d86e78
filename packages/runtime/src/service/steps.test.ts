import { plan } from '@inferloom/core';
import { expect, test } from 'vitest';
import { stepsFor } from './steps';

const own = (parts) => ({ name: 'own', inputs: {}, outputs: {}, run: () => ({}), ...parts });
const planOf = async (config, ...steps) =>
  plan({ value: { inputs: {}, steps: {}, outputs: {}, ...config } }, await stepsFor(config, [], steps));

test.for([
  ['float', 'x'],
  ['constructor', 'x'],
  ['number[][]', 'x'],
  [['picture'], 'x'],
  [['number', 'string'], 'x'],
  [{ box: { width: 'int' } }, 'x.box.width'],
])('S9: the kind %j is refused in a config and in a step', async ([kind, path]) => {
  const refusal = (words) => ({ code: 'invalid-config', message: expect.stringContaining(words) });
  await expect(planOf({ inputs: { x: kind } })).rejects.toMatchObject(refusal(`inputs.${path}`));
  for (const side of ['inputs', 'outputs'])
    await expect(planOf({}, own({ [side]: { x: kind } }))).rejects.toMatchObject(refusal(`"own", ${side}.${path} is`));
});
