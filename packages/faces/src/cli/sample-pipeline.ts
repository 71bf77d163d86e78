import type { SamplePipeline } from '@inferloom/command/pack';
import type { Config, ModelInfo } from '@inferloom/core';
import { describesPixels } from '@inferloom/vision/cli/index';
import { readImagePort } from '@inferloom/vision/pixels/to-tensor';
import { asYuNet } from '../detectors/yunet';
import { describeEmbedder } from '../embedders';
import { faces } from '../preset';

const DETECTOR_ALONE: Config = {
  inputs: { image: 'image' },
  models: { detector: 'given' },
  steps: { found: { use: 'faces.detect', with: { model: 'detector' }, in: { image: 'image' } } },
  outputs: { faces: 'found.faces' },
};

/** Recognises a face detector or a face embedder. */
export function samplePipeline(model: ModelInfo): SamplePipeline | undefined {
  if (asYuNet(model)) return { config: DETECTOR_ALONE, model: 'detector' };
  const [input, other] = model.inputs;
  const isEmbedder =
    input && !other && !describesPixels(model) && readImagePort(input) && describeEmbedder(model).template;
  return isEmbedder ? { config: faces(), model: 'embedder' } : undefined;
}
