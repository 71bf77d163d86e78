import {
  castTensor,
  choice,
  defineStep,
  described,
  failure,
  type LoadContext,
  type Model,
  type ModelInfo,
  optional,
  options,
  type Port,
  quoted,
  suggest,
  type Tensor,
} from '@inferloom/core';
import { normalise } from '@inferloom/graph/tensor/reduce';
import * as z from 'zod/mini';
import { poolTokens } from './pool';
import { loadTextModel, textModelOptions } from './text-model';

/** Outputs that are a whole text's embedding, and outputs that have a vector for each token. */
const POOLED = ['embedding', 'sentence_embedding', 'text_embeds'];
const PER_TOKEN = ['last_hidden_state', 'token_embeddings'];

const embedOptions = {
  ...textModelOptions,
  prompt: optional(
    "The name of one of the repository's prompts, such as `query`, to put before each text.",
    z.string(),
  ),
  prefix: optional('Words to put before each text, in place of a prompt.', z.string()),
  pooling: optional(
    "For an ONNX file that gives a vector for each token. By default the repository's, or else `mean`.",
    choice('mean', 'cls', 'max'),
  ),
};
const schema = options(embedOptions);
type Options = z.output<typeof schema>;
const models = { model: { text: true, embed: 'text' } } as const;

export interface Embedder {
  embed(model: Model, texts: string[]): Promise<Float32Array[]>;
  dimensions: number | null;
}

function load({ options: given, models: { model } }: LoadContext<Options, 'model'>): Embedder {
  const { name: output, shape } = outputOf(model, given);
  const prefix = prefixOf(model, given);
  const modes = given.pooling ? [given.pooling] : (model.text?.pooling ?? ['mean']);
  const vectorOf = (tensor: Tensor, mask: Tensor): Float32Array =>
    tensor.shape.length === 3
      ? Float32Array.from(modes.flatMap((mode) => [...poolTokens(tensor, mask, mode)]))
      : castTensor(tensor, 'float32').data;
  const read = (tensor: Tensor, mask: Tensor): Float32Array => normalise(vectorOf(tensor, mask));
  const run = loadTextModel(model, { maxLength: given.maxLength, output, read });
  return {
    embed: (bound, texts) =>
      run(
        bound,
        texts.map((text) => [prefix + text]),
      ),
    dimensions: (shape?.at(-1) ?? 0) * (shape?.length === 3 ? modes.length : 1) || null,
  };
}

function outputOf({ name, outputs, text }: ModelInfo, { pooling }: Options): Port {
  // BERT's pooler_output is no embedding, but that of SigLIP, which pads every text, is.
  const pooled = pooling ? [] : [...POOLED, ...(text?.padding ? ['pooler_output'] : [])];
  const named = [...pooled, ...PER_TOKEN].map((wanted) => outputs.find((port) => port.name === wanted));
  const port = named.find(Boolean) ?? outputs.find((each) => each.shape?.length === 3 && each.name !== 'logits');
  if (port) return port;
  if (pooling && outputs.some((each) => POOLED.includes(each.name)))
    throw failure('invalid-config', `The model "${name}" pools its tokens itself.`, 'Leave out "pooling".');
  const reason = `The model "${name}" gives ${quoted(outputs.map((each) => each.name))}, and no embedding.`;
  throw failure('unsupported-model', reason, 'Name an embedding model, such as one of sentence-transformers.');
}

function prefixOf({ name, text }: ModelInfo, { prompt, prefix }: Options): string {
  if (prefix !== undefined && prompt !== undefined)
    throw failure('invalid-config', 'Both "prompt" and "prefix" are set.', 'Keep one.');
  const prompts = new Map(Object.entries(text?.prompts ?? {}));
  if (prompt === undefined || prompts.has(prompt))
    return prefix ?? prompts.get(prompt ?? text?.defaultPrompt ?? '') ?? '';
  const remedy = prompts.size > 0 ? suggest(prompt, [...prompts.keys()], 'prompts') : 'Give the words as "prefix".';
  throw failure('invalid-config', `The model "${name}" has no prompt "${prompt}".`, remedy);
}

export const embed = defineStep({
  name: 'text.embed',
  description:
    "A text's embedding, of unit length, by the repository's own tokeniser and pooling. Texts that wait at the same time are batched by length.",
  options: schema,
  models,
  inputs: { text: 'string' },
  outputs: { embedding: 'vector' },
  load,
  run: async ({ text }, { models: { model }, state }) => ({
    embedding: (await state.embed(model, [text]))[0] as Float32Array,
  }),
  shapes: (_, { dimensions }) => ({ embedding: { type: 'float32', shape: [dimensions] } }),
});

export const embedList = defineStep({
  name: 'text.embedList',
  description: 'As `text.embed`, for each text of a list.',
  options: schema,
  models,
  inputs: { texts: 'string[]' },
  outputs: { embeddings: 'vector[]' },
  load,
  run: async ({ texts }, { models: { model }, state }) => ({ embeddings: await state.embed(model, texts) }),
});

export const embedLabels = defineStep({
  name: 'text.embedLabels',
  description: 'As `text.embedList`, for texts that the config holds. They are embedded once, on the first run.',
  options: options({ ...embedOptions, texts: described('The texts.', z.array(z.string())) }),
  models,
  inputs: {},
  outputs: { embeddings: 'vector[]' },
  load: (context): Embedder & { known?: Float32Array[] } => load(context),
  async run(_, { options: { texts }, models: { model }, state }) {
    state.known ??= await state.embed(model, texts);
    // A pipeline's outputs are transferred to the caller.
    return { embeddings: state.known.map((embedding) => embedding.slice()) };
  },
});
