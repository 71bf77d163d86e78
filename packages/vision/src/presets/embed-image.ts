import type { ModelConfig, ModelSource } from '@inferloom/core';
import type { TypedConfig } from '@inferloom/core/builder';
import { definePreset, type PixelOptions, splitOptions } from './pixels';

export interface EmbedImageOptions extends PixelOptions {
  /** The default is `facebook/dinov2-small`. To compare pictures with words, give SigLIP here and to `embedText`. */
  embedder?: ModelSource | ModelConfig;
  /** The model's output to read, where its name does not show which is the embedding. */
  output?: string;
}

const DINOV2: ModelConfig = {
  source: 'hf:facebook/dinov2-small@ed25f3a31f01632728cabb09d1542f84ab7b0056',
  sha256: 'ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1',
};

/**
 * Describes an image as a vector of unit length. The dot product of two says how alike their images are.
 *
 * @example
 * const pipeline = await createPipeline(embedImage());
 * const { embedding } = await pipeline.run({ image }); // Float32Array(384)
 */
export function embedImage(
  options: EmbedImageOptions = {},
): TypedConfig<{ image: 'image' }, { embedding: Float32Array }, 'embedder'> {
  const [preprocessing, { embedder = { ...DINOV2 }, output, runOn }] = splitOptions(options, ['embedder', 'output']);
  const model = 'embedder';
  return definePreset({ name: 'embed-image', inputs: { image: 'image' }, models: { embedder } }, (flow, { image }) => {
    const { tensor } = flow.step('pixels', 'image.toTensor', { with: { model, ...preprocessing }, in: { image } });
    const { embedding } = flow.step('vector', 'image.embed', { with: { model, output }, in: { tensor }, runOn });
    return { embedding };
  });
}
