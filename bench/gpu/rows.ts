// The archive's rows: each piece of work, in each way of doing it.
import { halveImage } from '../../packages/vision/src/pixels/image';
import { resizeImage } from '../../packages/vision/src/pixels/resize';
import { warpImage } from '../../packages/vision/src/pixels/warp';
import { MODEL_WORK } from './model-rows';
import { inFaces } from './ways/faces';
import type { Settings } from './ways/pipelines';
import { type Kernel, onCpu, onGpu } from './ways/pixels';
import { OURS, type Way, type Work } from './work';

const kernel = (name: string, apply: Kernel): Work => ({
  name,
  ways: [
    { name: 'inferloom, JavaScript', prepare: async () => () => onCpu(apply), mostError: 0 },
    { name: OURS, prepare: async () => () => onGpu(apply), mostError: 0 },
  ],
});

/** A landmark that moves by a fraction of a pixel gives another crop, and the compiler embeds faces in integers. */
const facesOn = (name: string, settings: Settings): Way => ({
  name,
  prepare: async (host) => () => inFaces(host, settings),
  mostError: 0.15,
});

export const WORK: Work[] = [
  ...MODEL_WORK,
  {
    name: 'faces(), three faces',
    ways: [
      facesOn('inferloom, WASM, not compiled', { backend: 'wasm', compile: false }),
      facesOn('inferloom, WASM', { backend: 'wasm' }),
      facesOn('inferloom, WebGPU, not compiled', { backend: 'webgpu', compile: false }),
      facesOn(OURS, { backend: 'webgpu' }),
    ],
  },
  kernel('Halve', halveImage),
  kernel('Resize to 224×224, bilinear', (frame) => resizeImage(frame, 224, 224, 'bilinear')),
  kernel('Resize to 224×224, bicubic', (frame) => resizeImage(frame, 224, 224, 'bicubic')),
  kernel('Warp to 112×112', (frame) => warpImage(frame, [1.4, 0.2, 320, -0.2, 1.4, 60], 112, 112)),
];
