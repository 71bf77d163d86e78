import { align } from './steps/align';
import { assess } from './steps/assess';
import { detect } from './steps/detect';
import { embed } from './steps/embed';
import { follow, track } from './steps/track';

export const faceSteps = [detect, align, assess, embed, track, follow];
export type FaceStep = (typeof faceSteps)[number];
