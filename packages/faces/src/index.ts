import { align } from './steps/align';
import { assess } from './steps/assess';
import { detect } from './steps/detect';
import { embed } from './steps/embed';

export const faceSteps = [detect, align, assess, embed];
export type FaceStep = (typeof faceSteps)[number];
