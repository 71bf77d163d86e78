import { decodeSsd } from './steps/decode-ssd';
import { decodeYolo } from './steps/decode-yolo';
import { crop, resize, warp } from './steps/geometry';
import { nms } from './steps/nms';
import { toTensor } from './steps/to-tensor';

export const visionSteps = [toTensor, resize, crop, warp, decodeSsd, decodeYolo, nms];
export type VisionStep = (typeof visionSteps)[number];
