import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeWhole } from './write-whole';

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-write-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("a write removes the temporary files that killed writers left of its file, and no other file's", async () => {
  const folder = newFolder();
  const others = ['model.my.draft', `model.bin.${randomUUID()}.draft`].sort();
  for (const name of [`model.${randomUUID()}.draft`, ...others]) writeFileSync(join(folder, name), 'half');
  await writeWhole(join(folder, 'model'), 'whole');
  expect(readdirSync(folder).sort()).toEqual(['model', ...others]);
});

test('writers of one file all succeed, though fast ones remove the temporary files of slow ones', async () => {
  const folder = newFolder();
  const contents = [1, 4e6, 2, 3e6, 1e6].map((length, index) => String(index).repeat(length));
  await Promise.all(contents.map((content) => writeWhole(join(folder, 'model'), content)));
  expect(contents.includes(readFileSync(join(folder, 'model'), 'utf8'))).toBe(true);
  expect(readdirSync(folder)).toEqual(['model']);
});
