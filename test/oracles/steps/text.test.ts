import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { MODEL_CACHE, needs, PYTHON, ROOT } from '../../support/paths';
import { startServer } from '../../support/serve';
import { largestDifference } from '../vision/tools';
import { EMBED, pull, TEXTS, TOLERANCE, VECTORS } from './support';

process.env.INFERLOOM_CACHE = MODEL_CACHE;
const folder = mkdtempSync(join(tmpdir(), 'inferloom-text-'));
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach((context) => needs(context, 'slow'));

const embed = parse(readFileSync(EMBED, 'utf8'));
const DOWNLOADING = { timeout: 300_000 };

const ask = (cases) =>
  JSON.parse(execFileSync(PYTHON, [join(ROOT, 'test/oracles/steps/oracle.py')], { input: JSON.stringify(cases) }));

async function create(context, config, options = {}) {
  const pipeline = await createPipeline(config, options).catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
  onTestFinished(() => pipeline.dispose());
  return pipeline;
}

test('a list is one call, and gives what transformers and ONNX Runtime give', DOWNLOADING, async (context) => {
  const pipeline = await create(context, EMBED);
  let calls = 0;
  const onTimings = ({ models }) => (calls = models.encoder.calls);
  const { vectors } = await pipeline.run({ text: TEXTS }, { onTimings });
  expect([vectors.shape, calls]).toEqual([[TEXTS.length, 384], 1]);
  expect(largestDifference(vectors.data, VECTORS)).toBeLessThan(TOLERANCE);
  expect((await pipeline.run({ text: [] })).vectors.shape).toEqual([0, 384]);

  needs(context, 'python');
  const fileOf = await pull(EMBED, folder);
  const [live] = ask([
    { file: fileOf(embed.models.words), model: fileOf(embed.models.encoder), texts: TEXTS, maxLength: 256 },
  ]);
  expect(largestDifference(vectors.data, live)).toBeLessThan(TOLERANCE);
});

test('the items of a forEach are batched by length', DOWNLOADING, async (context) => {
  const tokens = { ...embed.steps.tokens, with: { ...embed.steps.tokens.with, multipleOf: 64 }, in: { text: 'item' } };
  const each = { forEach: 'text', steps: { ...embed.steps, tokens }, outputs: { vector: 'unit.vector' } };
  const pipeline = await create(context, { ...embed, steps: { each }, outputs: { each: 'each' } });
  let calls = 0;
  const outputs = await pipeline.run({ text: TEXTS }, { onTimings: ({ models }) => (calls = models.encoder.calls) });
  expect(
    largestDifference(
      outputs.each.flatMap(({ vector }) => [...vector]),
      VECTORS,
    ),
  ).toBeLessThan(TOLERANCE);
  expect(calls).toBe(2);
});

test('the model, or the tokeniser too, may run on a server', DOWNLOADING, async (context) => {
  await create(context, EMBED);
  const running = await startServer(['-c', EMBED, '--workers', '1', '--share'], { cwd: folder });
  onTestFinished(() => running.stop());
  const shared = `${running.url}/pipelines/embed/config.json`;
  for (const [config, runOn, fetched] of [
    [shared, { encoded: 'server' }, ['words']],
    [EMBED, { tokens: 'server', encoded: 'server', pooled: 'server' }, []],
  ]) {
    const models = new Set();
    const options = { server: { url: running.url }, runOn, cache: false, onProgress: ({ model }) => models.add(model) };
    const { vectors } = await (await create(context, config, options)).run({ text: TEXTS });
    expect(largestDifference(vectors.data, VECTORS)).toBeLessThan(TOLERANCE);
    expect([...models]).toEqual(fetched);
  }
});

const PAIRS = TEXTS.toReversed();
const TOKENISERS = [
  ['Xenova/all-MiniLM-L6-v2/tokenizer.json', { maxLength: 31 }, PAIRS],
  ['google-bert/bert-base-uncased/vocab.txt', { maxLength: 40, specialTokens: false }],
  ['google-bert/bert-base-cased/vocab.txt', { maxLength: 60, lowerCase: false }, PAIRS],
  ['FacebookAI/roberta-base/tokenizer.json', { maxLength: 99 }, PAIRS],
  ['openai-community/gpt2/tokenizer.json', { maxLength: 99 }],
  ['google-t5/t5-small/tokenizer.json', { maxLength: 99 }],
];

test("tokenisers give the ids of Hugging Face's own", DOWNLOADING, async (context) => {
  needs(context, 'python');
  const byName = (make) =>
    Object.fromEntries(TOKENISERS.map((each, index) => [`t${index}`, make(`t${index}`, ...each)]));
  const config = {
    inputs: { text: 'string[]', pair: 'string[]' },
    models: byName((_, source) => `hf:${source}`),
    steps: byName((tokeniser, _, options, pairs) => ({
      use: 'text.tokenise',
      with: { tokeniser, type: 'int32', ...options },
      in: { text: 'text', ...(pairs && { pair: 'pair' }) },
    })),
    outputs: byName((name) => name),
  };
  const outputs = await (await create(context, config)).run({ text: TEXTS, pair: PAIRS });
  writeFileSync(join(folder, 'tokenisers.json'), JSON.stringify(config));
  const fileOf = await pull(join(folder, 'tokenisers.json'), folder);
  const expected = ask(
    TOKENISERS.map(([source, options, pairs]) => ({ file: fileOf(`hf:${source}`), texts: TEXTS, pairs, ...options })),
  );
  for (const [index, [source]] of TOKENISERS.entries()) {
    for (const [name, { shape, data }] of Object.entries(outputs[`t${index}`])) {
      const rows = TEXTS.map((_, row) => data.subarray(row * shape[1], (row + 1) * shape[1]).join());
      expect.soft(rows, `${source} ${name}`).toEqual(expected[index][name].map(String));
    }
  }
});
