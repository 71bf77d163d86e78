import { cosine } from '../vision/tools';
import recorded from './recorded.json' with { type: 'json' };

const EMBEDDINGS = recorded.embeddings.map(
  (row) => new Float32Array(new Uint8Array(Buffer.from(row, 'base64')).buffer),
);

/** The least cosine of these embeddings with those of sentence-transformers for the first texts. */
export const agreement = (embeddings) =>
  embeddings.length > 0 ? Math.min(...embeddings.map((each, index) => cosine(each, EMBEDDINGS[index]))) : Number.NaN;

/** A handler for `catch`. */
export const skipWithoutHub = (context) => (error) => {
  if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
  throw error;
};
