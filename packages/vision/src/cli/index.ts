import type { PackCli } from '@inferloom/command/pack';
import type { ModelInfo } from '@inferloom/core';
import { isBox } from '../boxes/box';
import { describeBox } from './box';

const presets = () => import('../preset');

export const visionCli: PackCli<{ draw?: string }> = {
  presets: {
    classify: async () => (await presets()).classify(),
  },
  flags: {
    run: {
      before: 'input',
      add: (run) => run.option('--draw <FOLDER>', 'write each picture there, with its boxes drawn'),
    },
  },
  runHooks: async ({ flags: { draw } }) => (draw === undefined ? undefined : (await import('./draw')).drawInto(draw)),
  summarise: (value) => (isBox(value) ? describeBox(value) : undefined),
  samplePipeline: async (model) =>
    isClassifier(model) ? { config: (await presets()).classify(), model: 'classifier' } : undefined,
};

/** The model's own files say how to prepare its images, and it is not a detector. */
export const isClassifier = ({ preprocessing, postprocessing }: ModelInfo): boolean =>
  Boolean(preprocessing) && !postprocessing?.yolo;
