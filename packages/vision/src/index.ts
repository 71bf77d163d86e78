import type { Pack } from '@inferloom/runtime/service/pack';
import type { boxSteps } from './steps/boxes';
import { crop, resize, warp } from './steps/geometry';
import { toTensor } from './steps/to-tensor';

const imageSteps = [toTensor, resize, crop, warp];
export type VisionStep = (typeof imageSteps | typeof boxSteps)[number];

export const visionPack: Pack<VisionStep> = {
  steps: imageSteps,
  lazySteps: { prefixes: ['boxes.'], load: async () => (await import('./steps/boxes')).boxSteps },
  presets: { classify: 'inferloom/vision' },
};
