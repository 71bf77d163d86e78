import { decodeSsd } from './decode-ssd';
import { decodeYolo } from './decode-yolo';
import { detect } from './detect';
import { embed, match } from './embed';
import { nms } from './nms';
import { toMask } from './to-mask';
import { track } from './track';

export const lazySteps = [detect, decodeSsd, decodeYolo, nms, track, embed, match, toMask];
