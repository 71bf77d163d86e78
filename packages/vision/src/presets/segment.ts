import type { ModelConfig, ModelSource } from '@inferloom/core';
import type { TypedConfig } from '@inferloom/core/builder';
import type { Mask } from '../masks/mask';
import { definePreset, type PixelOptions, splitOptions } from './pixels';

export interface SegmentOptions extends PixelOptions {
  /** A model that scores each pixel. The default is MediaPipe's selfie segmenter, which finds people near the camera. */
  segmenter?: ModelSource | ModelConfig;
  /** For a model of several classes, the labels or indices of those to keep. The default is all but the background. */
  classes?: (string | number)[];
  /** What turns the model's output into probabilities. By default it is told from the model. */
  activation?: 'none' | 'softmax' | 'sigmoid';
  /** For a model with several outputs, the one to read. */
  output?: string;
}

type SegmentConfig = TypedConfig<{ image: 'image' }, { mask: Mask }, 'segmenter'>;

const SELFIE: ModelConfig = {
  source:
    'https://storage.googleapis.com/mediapipe-models/image_segmenter/selfie_segmenter/float16/1/selfie_segmenter.tflite',
  sha256: '191ac9529ae506ee0beefa6b2c945a172dab9d07d1e802a290a4e4038226658b',
};

/**
 * Tells an image's subject from its background.
 *
 * @example
 * const pipeline = await createPipeline(segment());
 * const { mask } = await pipeline.run({ image }); // { type: 'uint8', shape: [480, 640], data }, with 255 on people
 */
export function segment(options: SegmentOptions = {}): SegmentConfig {
  const [preprocessing, own] = splitOptions(options, ['segmenter', 'classes', 'activation', 'output']);
  const { segmenter = { ...SELFIE }, output, runOn, ...reading } = own;
  const model = 'segmenter';
  return definePreset({ name: 'segment', inputs: { image: 'image' }, models: { segmenter } }, (flow, { image }) => {
    const { tensor, placement } = flow.step('pixels', 'image.toTensor', {
      with: { model, ...preprocessing },
      in: { image },
    });
    const outputs = output === undefined ? undefined : { output };
    const scores = flow.step('scores', 'model.run', { with: { model, outputs }, in: { input: tensor }, runOn });
    const { mask } = flow.step('subject', 'image.toMask', {
      with: { model, ...reading },
      in: { tensor: scores.output, placement },
    });
    return { mask };
  }) as SegmentConfig;
}
