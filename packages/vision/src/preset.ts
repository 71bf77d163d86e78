import type { ModelConfig, ModelSource, RunOn } from '@inferloom/core';
import { pipelineBuilder, type TypedConfig } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import type { TensorStep } from '@inferloom/tensors/index';
import type { VisionStep } from './index';

export type { Detection } from './boxes/detections';
export type { Mask } from './masks/mask';
export type { Box } from './pixels/image';

export interface Label {
  label: string;
  /** A probability. Over all classes they add up to 1, unless the model scores each class apart. */
  score: number;
}

export interface ClassifyOptions {
  /** A classifier in any format that is read. The default is `microsoft/resnet-50`. */
  classifier?: ModelSource | ModelConfig;
  /** How many labels to give. The default is 5. */
  topK?: number;
  /** Subtracted from pixels of 0 to 255. A model that does not say how its pixels are scaled needs this or `scale`. */
  mean?: number | number[];
  /** Then divides them: 255 gives 0 to 1. */
  scale?: number | number[];
  /** The order of the channels. The default is `rgb`. */
  colour?: 'rgb' | 'bgr' | 'grey';
  /** One side, or `[width, height]`. The default is the model's. */
  size?: number | number[];
  /** How an image gets that size. The default is the model's, or else `stretch`. */
  resize?: 'stretch' | 'contain' | 'cover';
  /** What turns the model's output into probabilities. By default it is told from the model. */
  activation?: 'none' | 'softmax' | 'sigmoid';
  /** Where the classifier runs. With `server`, only the image at the model's size leaves the device. */
  runOn?: RunOn;
}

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
export function classify(options: ClassifyOptions = {}): TypedConfig<{ image: 'image' }, { labels: Label[] }> {
  checkOptions(options, ['classifier', 'topK', 'mean', 'scale', 'colour', 'size', 'resize', 'activation', 'runOn']);
  const { classifier, topK, activation, runOn, ...preprocessing } = options;
  const model = 'classifier';
  return pipelineBuilder<VisionStep | TensorStep>()(
    { name: 'classify', inputs: { image: 'image' }, models: { [model]: classifier ?? { ...RESNET_50 } } },
    (flow, { image }) => {
      const pixels = flow.step('pixels', 'image.toTensor', { with: { model, ...preprocessing }, in: { image } });
      const logits = flow.step('logits', 'model.run', {
        with: { model },
        in: { input: pixels.tensor },
        runOn,
      });
      const scores = flow.step('scores', 'tensor.probabilities', {
        with: { model, activation },
        in: { tensor: logits.output },
      });
      const best = flow.step('best', 'tensor.topK', {
        with: { model, k: topK },
        in: { tensor: scores.tensor },
      });
      return { labels: best.labels };
    },
  );
}
