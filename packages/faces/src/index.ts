import { align } from './steps/align';
import { detect } from './steps/detect';
import { embed } from './steps/embed';

export const faceSteps = [detect, align, embed];
export type FaceStep = (typeof faceSteps)[number];
