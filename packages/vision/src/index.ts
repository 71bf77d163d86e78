import type { Pack } from '@inferloom/runtime/service/pack';
import { crop, resize, warp } from './steps/geometry';
import type { lazySteps } from './steps/lazy';
import { toTensor } from './steps/to-tensor';

const MODULE = 'inferloom/vision';
const imageSteps = [toTensor, resize, crop, warp];
export type VisionStep = (typeof imageSteps | typeof lazySteps)[number];

export const visionPack: Pack<VisionStep> = {
  steps: imageSteps,
  lazySteps: { prefixes: ['boxes.', 'image.'], load: async () => (await import('./steps/lazy')).lazySteps },
  presets: { classify: MODULE, detect: MODULE, segment: MODULE, embedImage: MODULE },
};
