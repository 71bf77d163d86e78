import { decodeSsd } from './decode-ssd';
import { decodeYolo } from './decode-yolo';
import { nms } from './nms';

export const boxSteps = [decodeSsd, decodeYolo, nms];
