import type { Pack } from '@inferloom/runtime/service/pack';
import { align } from './steps/align';
import { assess } from './steps/assess';
import { detect } from './steps/detect';
import { embed } from './steps/embed';
import type { lazySteps } from './steps/lazy';
import { follow, track } from './steps/track';

const faceSteps = [detect, align, assess, embed, track, follow];
export type FaceStep = (typeof faceSteps | typeof lazySteps)[number];

export const facesPack: Pack<FaceStep> = {
  steps: faceSteps,
  lazySteps: { prefixes: ['faces.'], load: async () => (await import('./steps/lazy')).lazySteps },
  presets: { faces: 'inferloom/faces' },
};
