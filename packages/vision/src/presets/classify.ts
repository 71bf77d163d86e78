import type { ModelConfig, ModelSource } from '@inferloom/core';
import type { TypedConfig } from '@inferloom/core/builder';
import { failure } from '@inferloom/core/errors';
import type { Label } from '@inferloom/tensors/labels';
import { classifyByWords } from './classify-by-words';
import { definePreset, type PixelOptions, splitOptions } from './pixels';

export type { Label };

export interface ClassifyOptions extends PixelOptions {
  /** A classifier in any format that is read. The default is `microsoft/resnet-50`, or with `labels` SigLIP. */
  classifier?: ModelSource | ModelConfig;
  /** Any words to choose among, for an image-text model. */
  labels?: readonly string[];
  /** The sentence that each of `labels` is put in, at `{}`. The default is `This is a photo of {}.` */
  template?: string;
  /** How many labels to give. The default is 5, or all of `labels`. */
  topK?: number;
  /** What turns the model's output into probabilities. By default it is told from the model. */
  activation?: 'none' | 'softmax' | 'sigmoid';
}

export type ClassifyConfig = TypedConfig<{ image: 'image' }, { labels: Label[] }, 'classifier'>;

const RESNET_50: ModelConfig = {
  source: 'hf:microsoft/resnet-50@34c2154c194f829b11125337b98c8f5f9965ff19',
  sha256: '9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e',
};

/**
 * Says what an image shows.
 *
 * @example
 * const pipeline = await createPipeline(classify());
 * const { labels } = await pipeline.run({ image }); // [{ label: 'alp', score: 0.99 }, …]
 */
export function classify(options: ClassifyOptions = {}): ClassifyConfig {
  const [preprocessing, own] = splitOptions(options, ['classifier', 'labels', 'template', 'topK', 'activation']);
  const { classifier, labels, template, topK, activation, runOn } = own;
  const unused = labels === undefined ? template && 'template' : activation && 'activation';
  if (unused) {
    const reason = `"${unused}" has no effect ${labels === undefined ? 'without' : 'with'} "labels".`;
    throw failure('invalid-options', reason, 'Leave it out.');
  }
  if (labels !== undefined) return classifyByWords({ ...own, labels }, preprocessing);
  const model = 'classifier';
  return definePreset(
    { name: 'classify', inputs: { image: 'image' }, models: { [model]: classifier ?? { ...RESNET_50 } } },
    (flow, { image }) => {
      const pixels = flow.step('pixels', 'image.toTensor', { with: { model, ...preprocessing }, in: { image } });
      const logits = flow.step('logits', 'model.run', { with: { model }, in: { input: pixels.tensor }, runOn });
      const scores = flow.step('scores', 'tensor.probabilities', {
        with: { model, activation },
        in: { tensor: logits.output },
      });
      const best = flow.step('best', 'tensor.topK', { with: { model, k: topK }, in: { tensor: scores.tensor } });
      return { labels: best.labels };
    },
  );
}
