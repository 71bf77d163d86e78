import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { subjectOf } from '../gallery/lfw';
import { DATA } from '../support/paths';
import { verificationAccuracy } from './score';

/** The faces in each JPEG under a folder, by the file's name. */
export async function findInFolder(find, folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jpg'));
  return new Map(await Promise.all(files.map(async (name) => [basename(name), await find(join(folder, name))])));
}

export async function lfwAccuracy(find) {
  const found = await findInFolder(find, join(DATA, 'lfw'));
  const lines = readFileSync(join(DATA, 'lfw/pairs.txt'), 'utf8').trim().split('\n');
  const [[, pairsOfEachSort], ...rows] = lines.map((line) => line.trim().split('\t'));
  const embeddingOf = (name, number) => subjectOf(found.get(`${name}_${number.padStart(4, '0')}.jpg`))?.embedding;
  const pairs = rows.map((row, index) => {
    const isSame = row.length === 3;
    const fold = Math.floor(index / (2 * Number(pairsOfEachSort)));
    return { fold, isSame, a: embeddingOf(row[0], row[1]), b: embeddingOf(row[isSame ? 0 : 2], row.at(-1)) };
  });
  expect(pairs).toHaveLength(1200);
  return verificationAccuracy(pairs);
}
