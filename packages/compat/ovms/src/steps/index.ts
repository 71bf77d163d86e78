import type { AnyStep } from '@inferloom/core';
import { addOne } from '../nodes/add-one';
import { eastOcr } from '../nodes/east-ocr';
import { faceBlur } from '../nodes/face-blur';
import { horizontalOcr } from '../nodes/horizontal-ocr';
import { imageTransformation } from '../nodes/image-transformation';
import { objectDetection } from '../nodes/object-detection';
import { demultiply } from './demultiply';
import { input } from './input';

export const stockNodes = [objectDetection, imageTransformation, faceBlur, eastOcr, horizontalOcr, addOne];

export const ovmsSteps: AnyStep[] = [input, demultiply, ...stockNodes.map(({ step }) => step)];
