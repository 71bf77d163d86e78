import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { needs, PYTHON, ROOT } from '../../../test/support/paths';
import { InferloomError, isTensor } from '../../core/src/index';
import { readNpy, writeNpy } from '../../formats/src/arrays/npy';

test('reads what NumPy saves, writes the same bytes, and names what it refuses', (context) => {
  needs(context, 'python');
  const { cases, refused } = JSON.parse(
    String(execFileSync(PYTHON, [join(ROOT, 'packages/tables/test/npy_cases.py')])),
  );
  expect(cases).toHaveLength(280);
  for (const { name, file, plain, type, shape, values } of cases) {
    const tensor = readNpy(Buffer.from(file, 'base64'));
    const plainly = type === 'string' ? String : Number;
    expect({ ...tensor, data: Array.from(tensor.data, plainly) }, name).toEqual({
      type,
      shape,
      data: values.map(plainly),
    });
    expect(Buffer.from(writeNpy(tensor)).toString('base64'), name).toBe(plain);
  }
  for (const [cause, file] of Object.entries(refused))
    expect(() => readNpy(Buffer.from(file, 'base64'))).toThrow(cause);
});

test('a damaged file gives a tensor or our error', () => {
  const files = [
    writeNpy({ type: 'float32', shape: [2, 3], data: new Float32Array(6) }),
    writeNpy({ type: 'string', shape: [2], data: ['ab', 'c'] }),
  ];
  const edit = fc.tuple(fc.nat(143), fc.oneof(fc.nat(255), fc.integer({ min: 48, max: 57 })));
  const property = fc.property(
    fc.constantFrom(...files),
    fc.array(edit, { maxLength: 3 }),
    fc.nat(600),
    (file, edits, end) => {
      const bytes = file.slice(0, end);
      for (const [at, byte] of edits) bytes[at] = byte;
      try {
        return isTensor(readNpy(bytes));
      } catch (thrown) {
        return thrown instanceof InferloomError;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
