import type { Pack } from '@inferloom/runtime/service/pack';
import type { mesh } from './mesh/step';
import { align } from './steps/align';
import { assess } from './steps/assess';
import { detect } from './steps/detect';
import { embed } from './steps/embed';
import { follow, track } from './steps/track';

const faceSteps = [detect, align, assess, embed, track, follow];
export type FaceStep = (typeof faceSteps)[number] | typeof mesh;

export const facesPack: Pack<FaceStep> = {
  steps: faceSteps,
  lazySteps: { prefixes: ['faces.mesh'], load: async () => [(await import('./mesh/step')).mesh] },
  presets: { faces: 'inferloom/faces' },
};
