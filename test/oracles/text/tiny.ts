import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesOf, variantNamed } from '../architectures/tiny';

const VOCABULARY = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'red', 'sky'].join('\n');

/** Writes one of the checkpoints of random weights, with a tokeniser and any other files. */
export function writeCheckpoint(variant: string, folder: string, others = {}): void {
  mkdirSync(folder, { recursive: true });
  const files = { ...filesOf(variantNamed(variant)), 'vocab.txt': VOCABULARY, ...others };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}
