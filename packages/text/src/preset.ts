import type { ModelConfig, ModelSource, RunOn, Tensor } from '@inferloom/core';
import { type Flow, pipelineBuilder, type Ref, type TypedConfig } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import type { TensorStep } from '@inferloom/tensors/index';
import type { Label } from '@inferloom/tensors/labels';
import type { TextStep } from './steps';

export type { Label };

export interface TextOptions {
  /** The most tokens that are read, with the special ones. The default is the model's. */
  maxLength?: number;
  /** Where the tokeniser and the model run. With `server`, the text leaves the device. */
  runOn?: RunOn;
}

export interface EmbedTextOptions extends TextOptions {
  /** A text encoder, or SigLIP. The default is `sentence-transformers/all-MiniLM-L6-v2`. */
  embedder?: ModelSource | ModelConfig;
  /** The name of one of the repository's prompts, such as `query`, to put before each text. */
  prompt?: string;
  /** Words to put before each text, for a model whose card asks for them. */
  prefix?: string;
  /** For an ONNX file that gives a vector for each token. The default is the repository's, or else `mean`. */
  pooling?: 'mean' | 'cls' | 'max';
}

export interface ClassifyTextOptions extends TextOptions {
  /** The default is `distilbert/distilbert-base-uncased-finetuned-sst-2-english`, which tells sentiment. */
  classifier?: ModelSource | ModelConfig;
  /** How many labels to give. The default is 5. */
  topK?: number;
  /** What turns the model's logits into scores. By default it is told from the model. */
  activation?: 'none' | 'softmax' | 'sigmoid';
}

export interface RerankOptions extends TextOptions {
  /** A cross-encoder. The default is `cross-encoder/ms-marco-MiniLM-L6-v2`. */
  ranker?: ModelSource | ModelConfig;
}

const MINI_LM: ModelConfig = {
  source: 'hf:sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41',
  sha256: '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db',
};
const SST_2: ModelConfig = {
  source: 'hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english@714eb0fa89d2f80546fda750413ed43d93601a13',
  sha256: '7c3919835e442510166d267fe7cbe847e0c51cd26d9ba07b89a57b952b49b8aa',
};
const MS_MARCO: ModelConfig = {
  source: 'hf:cross-encoder/ms-marco-MiniLM-L6-v2@233902d25c440f23af6f7d6e94d2946bac0bee0a',
  sha256: '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae',
};

const SHARED_OPTIONS = ['maxLength', 'runOn'];
type Steps = Flow<TextStep | TensorStep>;
const build = pipelineBuilder<TextStep | TensorStep>();

/** With `list: true` it takes `texts`, and gives an embedding for each. */
export function embedText(
  options: EmbedTextOptions & { list: true },
): TypedConfig<{ texts: 'string[]' }, { embeddings: Float32Array[] }, 'embedder'>;
/**
 * Turns a text into a vector of unit length, which lies near those of texts with a similar meaning.
 *
 * @example
 * const pipeline = await createPipeline(embedText());
 * const { embedding } = await pipeline.run({ text: 'The ferry leaves at nine.' }); // 384 numbers
 */
export function embedText(
  options?: EmbedTextOptions & { list?: false },
): TypedConfig<{ text: 'string' }, { embedding: Float32Array }, 'embedder'>;
export function embedText(options: EmbedTextOptions & { list?: boolean } = {}): TypedConfig {
  checkOptions(options, ['embedder', 'list', 'prompt', 'prefix', 'pooling', ...SHARED_OPTIONS]);
  const { embedder = { ...MINI_LM }, list, runOn, ...settings } = options;
  const header = { name: 'embed-text', models: { embedder } };
  const step = { with: { model: 'embedder', ...settings }, runOn };
  return list
    ? build({ ...header, inputs: { texts: 'string[]' } }, (flow, { texts }) => ({
        embeddings: flow.step('embed', 'text.embedList', { ...step, in: { texts } }).embeddings,
      }))
    : build({ ...header, inputs: { text: 'string' } }, (flow, { text }) => ({
        embedding: flow.step('embed', 'text.embed', { ...step, in: { text } }).embedding,
      }));
}

/** With `list: true` it takes `texts`, and gives a result for each. */
export function classifyText(
  options: ClassifyTextOptions & { list: true },
): TypedConfig<{ texts: 'string[]' }, { results: { labels: Label[] }[] }, 'classifier'>;
/**
 * Says which of a model's classes a text belongs to.
 *
 * @example
 * const pipeline = await createPipeline(classifyText());
 * const { labels } = await pipeline.run({ text: 'I loved it.' }); // [{ label: 'POSITIVE', score: 0.9999 }, …]
 */
export function classifyText(
  options?: ClassifyTextOptions & { list?: false },
): TypedConfig<{ text: 'string' }, { labels: Label[] }, 'classifier'>;
export function classifyText(options: ClassifyTextOptions & { list?: boolean } = {}): TypedConfig {
  checkOptions(options, ['classifier', 'list', 'topK', 'activation', ...SHARED_OPTIONS]);
  const { classifier = { ...SST_2 }, list, topK, activation, maxLength, runOn } = options;
  const model = 'classifier';
  const header = { name: 'classify-text', models: { classifier } };
  const scoresOf = (flow: Steps, text: Ref<string> | Ref<string[]>): Ref<Tensor> => {
    const logits = flow.step('logits', 'text.logits', { with: { model, maxLength }, in: { text }, runOn });
    return flow.step('scores', 'tensor.probabilities', { with: { model, activation }, in: { tensor: logits.tensor } })
      .tensor;
  };
  const best = (flow: Steps, tensor: Ref<Tensor>) => ({
    labels: flow.step('best', 'tensor.topK', { with: { model, k: topK }, in: { tensor } }).labels,
  });
  return list
    ? build({ ...header, inputs: { texts: 'string[]' } }, (flow, { texts }) => ({
        results: flow.forEach('each', { of: scoresOf(flow, texts) }, best),
      }))
    : build({ ...header, inputs: { text: 'string' } }, (flow, { text }) => best(flow, scoresOf(flow, text)));
}

/**
 * Scores how well each text answers a query. The scores are the model's logits, in the texts' order.
 *
 * @example
 * const pipeline = await createPipeline(rerank());
 * const { scores } = await pipeline.run({ query: 'When does the ferry leave?', texts: ['It sails at nine.', 'I like tea.'] });
 */
export function rerank(
  options: RerankOptions = {},
): TypedConfig<{ query: 'string'; texts: 'string[]' }, { scores: number[] }, 'ranker'> {
  checkOptions(options, ['ranker', ...SHARED_OPTIONS]);
  const { ranker = { ...MS_MARCO }, maxLength, runOn } = options;
  return build(
    { name: 'rerank', inputs: { query: 'string', texts: 'string[]' }, models: { ranker } },
    (flow, { query, texts }) => ({
      scores: flow.step('rank', 'text.rerank', { with: { model: 'ranker', maxLength }, in: { query, texts }, runOn })
        .scores,
    }),
  );
}
