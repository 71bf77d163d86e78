import { expect, test } from 'vitest';
import { closeGate, createGate, guardWith } from './gate';

test('a call that throws before it has made a promise leaves the gate too', async () => {
  const gate = createGate();
  await expect(guardWith(gate)(() => JSON.parse('{'))).rejects.toThrow(SyntaxError);
  expect(closeGate(gate)).toBe(true);
});
