import type { ModelConfig, ModelSource, Step } from '@inferloom/core';
import type { TypedConfig } from '@inferloom/core/builder';
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { definePreset, type PixelOptions } from './pixels';

/** The text pack's step, which this pack may name but not import. */
type EmbedLabels = Step<
  'text.embedLabels',
  Record<never, never>,
  { embeddings: 'vector[]' },
  { model: string; texts: string[] },
  unknown,
  'model'
>;

interface WordOptions extends Pick<PixelOptions, 'runOn'> {
  classifier?: ModelSource | ModelConfig;
  labels: readonly string[];
  template?: string;
  topK?: number;
}

/** With no hash, so that each tower fetches only its own part of the file. */
const SIGLIP = 'hf:google/siglip-base-patch16-224@7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed';
/** That of transformers' zero-shot pipeline. */
const TEMPLATE = 'This is a photo of {}.';

function sentencesOf({ labels, template = TEMPLATE }: WordOptions): string[] {
  if (!Array.isArray(labels) || labels.length === 0 || !labels.every((label) => typeof label === 'string')) {
    const remedy = 'Give a list of one or more texts, such as ["a cat", "a dog"].';
    throw failure('invalid-options', `The option "labels" is ${describeValue(labels)}.`, remedy);
  }
  if (typeof template === 'string' && template.includes('{}'))
    return labels.map((label) => template.split('{}').join(label));
  throw failure(
    'invalid-options',
    `The option "template" is ${describeValue(template)}.`,
    'Put {} where a label goes.',
  );
}

/** Scores a picture against words, with the two towers of an image-text model. */
export function classifyByWords(
  options: WordOptions,
  preprocessing: Omit<PixelOptions, 'runOn'>,
): TypedConfig<{ image: 'image' }, { labels: { label: string; score: number }[] }, 'classifier'> {
  const { classifier = SIGLIP, labels, topK = labels?.length, runOn } = options;
  const texts = sentencesOf(options);
  const entry = typeof classifier === 'object' && 'source' in classifier ? classifier : { source: classifier };
  const models = { classifier: { ...entry, embed: 'image' }, words: { ...entry, embed: 'text' } } as const;
  const model = 'classifier';
  const header = { name: 'classify', inputs: { image: 'image' }, models } as const;
  // Replacing `classifier` replaces `words` too, so the type names only the first.
  return definePreset.using<EmbedLabels>()(header, (flow, { image }) => {
    const pixels = flow.step('pixels', 'image.toTensor', { with: { model, ...preprocessing }, in: { image } });
    const seen = flow.step('vector', 'image.embed', { with: { model }, in: { tensor: pixels.tensor }, runOn });
    const said = flow.step('texts', 'text.embedLabels', { with: { model: 'words', texts }, runOn });
    const scores = flow.step('scores', 'image.match', {
      with: { model },
      in: { image: seen.embedding, texts: said.embeddings },
    });
    const best = flow.step('best', 'tensor.topK', {
      with: { k: topK, labels: [...labels] },
      in: { tensor: scores.tensor },
    });
    return { labels: best.labels };
  }) as never;
}
