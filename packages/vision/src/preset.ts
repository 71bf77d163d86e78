import type { ModelConfig, ModelSource, RunOn } from '@inferloom/core';
import { pipelineBuilder, type TypedConfig } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import type { TensorStep } from '@inferloom/steps/index';
import type { VisionStep } from './index';

export type { Detection } from './boxes/detections';
export type { Box } from './pixels/image';

export interface Label {
  label: string;
  /** A probability: over all classes they add up to 1. */
  score: number;
}

export interface ClassifyOptions {
  /** A ResNet's hub repository or folder. The default is `microsoft/resnet-50`. */
  classifier?: ModelSource | ModelConfig;
  /** How many labels to give. The default is 5. */
  topK?: number;
  /** Where the classifier runs. With `server`, only the picture at the model's size leaves the device. */
  runOn?: RunOn;
}

const RESNET_50: ModelConfig = {
  source: 'hf:microsoft/resnet-50@34c2154c194f829b11125337b98c8f5f9965ff19',
  sha256: '9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e',
};

/**
 * Says what a picture shows.
 *
 * @example
 * const pipeline = await createPipeline(classify());
 * const { labels } = await pipeline.run({ image }); // [{ label: 'alp', score: 0.99 }, …]
 */
export function classify(options: ClassifyOptions = {}): TypedConfig<{ image: 'image' }, { labels: Label[] }> {
  checkOptions(options, ['classifier', 'topK', 'runOn']);
  const model = 'classifier';
  return pipelineBuilder<VisionStep | TensorStep>()(
    { name: 'classify', inputs: { image: 'image' }, models: { [model]: options.classifier ?? { ...RESNET_50 } } },
    (flow, { image }) => {
      const pixels = flow.step('pixels', 'image.toTensor', { with: { model }, in: { image } });
      const logits = flow.step('logits', 'model.run', {
        with: { model },
        in: { input: pixels.tensor },
        runOn: options.runOn,
      });
      const scores = flow.step('scores', 'tensor.softmax', { in: { tensor: logits.output } });
      const best = flow.step('best', 'tensor.topK', {
        with: { model, k: options.topK },
        in: { tensor: scores.tensor },
      });
      return { labels: best.labels };
    },
  );
}
