import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { DATA } from '../support/paths';
import { verificationAccuracy } from './score';

/** The accuracy on LFW's pairs, from the subject of each photo. */
export function lfwAccuracy(subjects, { atBestCut = false } = {}) {
  const found = new Map(subjects.map(({ file, embedding }) => [basename(file), embedding]));
  const lines = readFileSync(join(DATA, 'lfw/pairs.txt'), 'utf8').trim().split('\n');
  const [[, pairsOfEachSort], ...rows] = lines.map((line) => line.trim().split('\t'));
  const embeddingOf = (name, number) => found.get(`${name}_${number.padStart(4, '0')}.jpg`);
  const pairs = rows.map((row, index) => {
    const isSame = row.length === 3;
    const fold = Math.floor(index / (2 * Number(pairsOfEachSort)));
    return { fold, isSame, a: embeddingOf(row[0], row[1]), b: embeddingOf(row[isSame ? 0 : 2], row.at(-1)) };
  });
  expect(pairs).toHaveLength(1200);
  // A cut that is fitted to one fold jumps with the last digits, and moves the score by up to six pairs.
  return verificationAccuracy(atBestCut ? [0, 1].flatMap((fold) => pairs.map((pair) => ({ ...pair, fold }))) : pairs);
}
