// embedText against transformers.js, with all-MiniLM-L6-v2.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../test/support/paths';
import { fromHub, transformersFiles } from './tasks-files';
import type { Task } from './tasks-race';

const EXPORT = ['Xenova/all-MiniLM-L6-v2', '751bff37182d3f1213fa05d7196b954e230abad9'] as const;
const ORIGINAL = ['sentence-transformers/all-MiniLM-L6-v2', '1110a243fdf4706b3f48f1d95db1a4f5529b4d41'] as const;
const CONFIGS = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const CHECKPOINT = ['model.safetensors', 'modules.json', 'sentence_bert_config.json', '1_Pooling/config.json'];

/** The URL of a file of the export, or else of the checkpoint's folder. */
export async function miniLm(file?: string): Promise<string> {
  if (!file) return fromHub(...ORIGINAL, [...CONFIGS, ...CHECKPOINT]);
  const folder = await fromHub(...EXPORT, [...CONFIGS, file]);
  // On a host that is not the hub, a model's tokeniser must lie beside it.
  for (const name of CONFIGS) copyFileSync(join(ROOT, folder, name), join(ROOT, folder, 'onnx', name));
  return folder + file;
}

const WORDS = (
  'The ferry leaves the harbour at nine if the wind drops, and reaches the island before the market opens. ' +
  'Passengers with bicycles board first, while the crew checks every ticket against a printed list. In winter ' +
  'the timetable changes twice, because storms often close the narrow channel for several days.'
).split(' ');

/** A word is about 1.15 tokens. */
const textOf = (words: number, start = 0): string =>
  Array.from({ length: words }, (_, i) => WORDS[(start + i) % WORDS.length]).join(' ');
const textsOf = (count: number, wordsIn: (index: number) => number): string[] =>
  Array.from({ length: count }, (_, index) => textOf(wordsIn(index), index * 7));

const ALONE = { '1 short text': textOf(12), '1 paragraph': textOf(55), '1 long text': textOf(210) };
const BATCHES = {
  '16 short texts': textsOf(16, () => 12),
  '16 texts of mixed lengths': textsOf(16, (index) => 4 + ((index * 23) % 60)),
  '4 long texts': textsOf(4, () => 210),
};

/** transformers.js cannot read the checkpoint, so there it runs the export of the same weights. */
const WEIGHTS = {
  safetensors: { file: 'onnx/model.onnx', dtype: 'fp32', leastCosine: 0.9999, isOriginal: true },
  float: { file: 'onnx/model.onnx', dtype: 'fp32', leastCosine: 0.9999, isOriginal: false },
  int8: { file: 'onnx/model_quantized.onnx', dtype: 'q8', leastCosine: 0.98, isOriginal: false },
};

export const TEXT_TASKS: Task[] = Object.entries(WEIGHTS).flatMap(([name, { file, dtype, leastCosine, isOriginal }]) =>
  [ALONE, BATCHES].map((inputs) => ({
    title: `embedText, ${name}`,
    peer: 'transformers.js',
    script: 'tasks-text-page.js',
    async prepare() {
      const exported = await miniLm(file);
      const embedder = isOriginal ? await miniLm() : exported;
      return { embedder, isList: inputs === BATCHES, repository: EXPORT[0], dtype, transformers: transformersFiles() };
    },
    inputs,
    leastCosine,
  })),
);
