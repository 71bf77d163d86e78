import { expect, test } from 'vitest';
import { needs } from '../../../test/support/paths';
import { scratchFolder } from '../../../test/support/scratch';
import { contendersIn } from './peer';

test.for(['digits', 'mixed'])('%s: within a point of MLPClassifier, and the same in Python', async (name, context) => {
  needs(context, 'python');
  const { python, train, score } = contendersIn(scratchFolder(context), name);
  const peer = await python('fit');
  await train();
  const [{ results, accuracy }, inPython] = await Promise.all([score(), python('score')]);
  expect(accuracy).toBeGreaterThan(peer - 0.01);
  expect(results.map(({ label }) => label)).toEqual(inPython.label);
  const wanted = inPython.probabilities.flat();
  const gaps = results.flatMap(({ probabilities }) => probabilities).map((each, i) => Math.abs(each - wanted[i]));
  expect(Math.max(...gaps)).toBeLessThan(1e-5);
});
