// The two sides of bench/tasks-text.ts.
import { createPipeline } from '../dist/web/index.js';
import { embedText } from '../dist/web/text.js';
import { openTransformers } from './tasks-transformers.js';

export async function ours({ embedder, isList, threads, backend }) {
  const pipeline = await createPipeline(embedText({ embedder, list: isList }), { threads, backend, cache: false });
  if (!isList) return async (text) => (await pipeline.run({ text })).embedding;
  return async (texts) => (await pipeline.run({ texts })).embeddings.flatMap((embedding) => [...embedding]);
}

export async function peer(settings) {
  const embed = await openTransformers('feature-extraction', settings.repository, settings);
  return async (texts) => (await embed(texts, { pooling: 'mean', normalize: true })).data;
}
