import type { PackCli } from '@inferloom/command/pack';
import type { ModelInfo } from '@inferloom/core';
import { otherKindOf } from '@inferloom/tensors/model-kind';
import { Option } from 'commander';
import { isBox } from '../boxes/box';
import { describeBox } from './box';
import type { EditFlags } from './edits';

const presets = () => import('../preset');

const outputFlag = (name: string, help: string): Option =>
  new Option(`${name} <FOLDER>`, help).implies({ videos: true });

export const visionCli: PackCli<EditFlags> = {
  presets: {
    classify: async (options) => (await presets()).classify(options),
    detect: async (options, track) => (await presets()).detect({ track, ...options }),
    segment: async (options) => (await presets()).segment(options),
    'embed-image': async (options) => (await presets()).embedImage(options),
  },
  flags: {
    run: {
      before: 'input',
      add: (run) =>
        run
          .addOption(outputFlag('--draw', 'write each picture or video there, with its boxes, meshes and masks drawn'))
          .addOption(
            outputFlag('--blur', "write each picture or video there, with its boxes, or a mask's background, blurred"),
          ),
    },
  },
  runHooks: async ({ flags }) =>
    (flags.draw ?? flags.blur) === undefined ? undefined : (await import('./edits')).editHooks(flags),
  summarise: (value) => (isBox(value) ? describeBox(value) : undefined),
  async samplePipeline(model) {
    if (!describesPixels(model)) return undefined;
    const { classify, detect, embedImage } = await presets();
    const kind = otherKindOf(model) ?? 'classifier';
    return { config: { classifier: classify, detector: detect, embedder: embedImage }[kind](), model: kind };
  },
};

/** The model's own files say how to prepare its images, and it is not a YOLO. */
export const describesPixels = ({ preprocessing, postprocessing }: ModelInfo): boolean =>
  Boolean(preprocessing) && !postprocessing?.yolo;
