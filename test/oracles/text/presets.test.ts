// The default models against what record.py got from sentence-transformers and transformers.
import { rmSync } from 'node:fs';
import { csvFormatRows, csvParse } from 'd3-dsv';
import { createPipeline } from 'inferloom';
import { classifyText, embedText, rerank } from 'inferloom/text';
import { beforeEach, expect, test } from 'vitest';
import { workspace } from '../../../packages/tables/test/command';
import { MODEL_CACHE, needs } from '../../support/paths';
import { startServer } from '../../support/serve';
import recorded from './recorded.json' with { type: 'json' };
import { agreement, skipWithoutHub } from './support';

process.env.INFERLOOM_CACHE = MODEL_CACHE;
beforeEach((context) => needs(context, 'slow'));

const { query, texts } = recorded;
const LEAST_COSINE = 0.99999;
const LABELS = recorded.labels.map((row) =>
  row.map(({ label, score }) => ({ label, score: expect.closeTo(score, 4) })),
);
const SCORES = recorded.scores.map((score) => expect.closeTo(score, 3));

async function create(context, config, options = {}) {
  const pipeline = await createPipeline(config, options).catch(skipWithoutHub(context));
  context.onTestFinished(() => pipeline.dispose());
  return pipeline;
}

test('embedText, on a stream of texts', async (context) => {
  const embeddings = [];
  for await (const { embedding } of (await create(context, embedText())).stream(texts, { everyFrame: true }))
    embeddings.push(embedding);
  expect(embeddings.map((each) => Math.hypot(...each))).toEqual(texts.map(() => expect.closeTo(1, 5)));
  expect(agreement(embeddings)).toBeGreaterThan(LEAST_COSINE);
});

test('embedText on a list, from a repository of ONNX files, in fewer calls than texts', async (context) => {
  const config = embedText({ embedder: 'hf:Xenova/all-MiniLM-L6-v2', list: true, maxLength: 256 });
  let timing = {};
  const pipeline = await create(context, config);
  const { embeddings } = await pipeline.run({ texts }, { onTimings: ({ models }) => (timing = models.embedder) });
  expect([embeddings.length, timing.items, timing.calls < texts.length]).toEqual([texts.length, texts.length, true]);
  expect(agreement(embeddings)).toBeGreaterThan(LEAST_COSINE);
  expect(await pipeline.run({ texts: [] })).toEqual({ embeddings: [] });
});

test('classifyText on a list, with a repository that has only a vocab.txt', async (context) => {
  const pipeline = await create(context, classifyText({ list: true }));
  expect(await pipeline.run({ texts })).toEqual({ results: LABELS.map((labels) => ({ labels })) });
  expect(await pipeline.run({ texts: [] })).toEqual({ results: [] });
});

test('rerank, on the compiler', async (context) => {
  const pipeline = await create(context, rerank(), { backend: 'wasm', threads: 1 });
  expect(pipeline.backend.models.ranker.engine).toBe('compiled');
  expect(await pipeline.run({ query, texts })).toEqual({ scores: SCORES });
});

test("the command embeds a table's column and a text file", async (context) => {
  const table = csvFormatRows([['id', 'text'], ...texts.map((text, id) => [id, text])]);
  const { folder, run } = workspace({ 'notes.csv': table, 'note.txt': texts[0] });
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const [rows, file] = [await run('embed-text notes.csv'), await run('embed-text note.txt --json')];
  if (rows.stderr.includes('(download-failed)')) context.skip(`needs the hub: ${rows.stderr}`);
  const embeddings = csvParse(rows.stdout).map(({ embedding }) => JSON.parse(embedding));
  expect(embeddings.map(({ length }) => length)).toEqual(texts.map(() => 384));
  expect(agreement(embeddings)).toBeGreaterThan(LEAST_COSINE);
  expect(agreement([JSON.parse(file.stdout).outputs.embedding])).toBeGreaterThan(LEAST_COSINE);
});

test('a server answers requests, and takes the work of a client that then downloads nothing', async (context) => {
  const presets = ['embed-text', 'classify-text', 'rerank'].flatMap((name) => ['-c', name]);
  const server = await startServer([...presets, '--workers', '1']).catch((error) => {
    if (error.message.includes('download-failed')) context.skip(`needs the hub: ${error.message}`);
    throw error;
  });
  context.onTestFinished(() => server.stop());
  const post = async (text) => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ text }) };
    return (await (await fetch(`${server.url}/pipelines/embed-text/run`, request)).json()).outputs.embedding;
  };
  expect(agreement(await Promise.all(texts.map(post)))).toBeGreaterThan(LEAST_COSINE);

  const downloads = [];
  const options = { server: { url: server.url }, cache: false, onProgress: ({ file }) => downloads.push(file) };
  const offload = async (preset, inputs) => (await create(context, preset({ runOn: 'server' }), options)).run(inputs);
  const text = texts[0];
  expect(agreement([(await offload(embedText, { text })).embedding])).toBeGreaterThan(LEAST_COSINE);
  expect(await offload(classifyText, { text })).toEqual({ labels: LABELS[0] });
  expect(await offload(rerank, { query, texts: texts.slice(0, 3) })).toEqual({ scores: SCORES.slice(0, 3) });
  expect(downloads).toEqual([]);
});
