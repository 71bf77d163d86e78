import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../test/support/scratch';
import { planOutputs } from './outputs';

test('no output is written over another, or over an input', async () => {
  const files = ['a/x.png', 'b/X.png', 'c/x.tiff', 'd/x.MOV', 'e/x.wmv'].map((input) => ({
    input,
    name: input.slice(2),
    isVideo: input > 'd',
  }));
  expect([...(await planOutputs(files, 'out', '--draw')).values()]).toEqual(
    ['x.png', 'X-2.png', 'x-3.png', 'x.MOV', 'x.mp4'].map((name) => join('out', name)),
  );
  await expect(planOutputs(files, 'a', '--draw')).rejects.toThrow('--draw would write over');
});

test("a link to an input's folder is that folder", async (context) => {
  const folder = scratchFolder(context);
  mkdirSync(join(folder, 'in'));
  writeFileSync(join(folder, 'in/x.png'), '');
  symlinkSync(join(folder, 'in'), join(folder, 'out'), 'junction');
  const files = [{ input: join(folder, 'in/x.png'), name: 'x.png' }];
  await expect(planOutputs(files, join(folder, 'out'), '--blur')).rejects.toThrow('would write over');
});
