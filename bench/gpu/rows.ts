// The table's rows: each piece of work, in each way of doing it.
import type { Image } from '../../packages/core/src';
import { padImage } from '../../packages/vision/src/pixels/fit';
import { cropImage, halveImage } from '../../packages/vision/src/pixels/image';
import { resizeImage } from '../../packages/vision/src/pixels/resize';
import { type Colour, tensorWriter } from '../../packages/vision/src/pixels/to-tensor';
import { warpImage } from '../../packages/vision/src/pixels/warp';
import { inEngine, inPlainOrt, type Model } from './ways/models';
import { inFaces, type Settings } from './ways/pipelines';
import { type Kernel, onCpu, onGpu } from './ways/pixels';
import type { Runner } from './ways/runner';

export interface Way {
  name: string;
  open(): Promise<Runner>;
  /** Of the difference from the reference's output, over that output, as vectors. */
  mostError: number;
  needsHalves?: boolean;
  /** The calls before it runs as it will from then on. The default is 1. */
  callsToSettle?: number;
}

export interface Work {
  name: string;
  /** The first is the reference, and is on the CPU. */
  ways: Way[];
}

const MOST_ERROR = { floats: 0.001, halves: 0.02 };

const OURS: [name: string, Settings, keyof typeof MOST_ERROR][] = [
  ['inferloom, WASM', { backend: 'wasm' }, 'floats'],
  [
    'inferloom, WebGPU, no capture',
    { backend: 'webgpu', refused: ['captured in float16', 'captured in float32'] },
    'floats',
  ],
  ['inferloom, WebGPU, float32', { backend: 'webgpu', refused: ['captured in float16'] }, 'floats'],
  ['inferloom, WebGPU, float16 allowed', { backend: 'webgpu', refused: [] }, 'halves'],
];

const ours = (open: (settings: Settings) => Promise<Runner>, mostErrors?: Record<Settings['backend'], number>): Way[] =>
  OURS.map(([name, settings, type]) => ({
    name,
    open: () => open(settings),
    mostError: mostErrors?.[settings.backend] ?? MOST_ERROR[type],
    needsHalves: type === 'halves',
    // The engine captures on its third call, and checks the capture up to its fifth.
    callsToSettle: settings.refused && !settings.refused.includes('captured in float32') ? 5 : 1,
  }));

const model = (name: string, file: string, colour: Colour, fit: Kernel): Work => {
  const write = tensorWriter({ layout: 'nchw', type: 'float32', colour, mean: 0, scale: 1 });
  const net: Model = { file, inputOf: (frame) => write(fit(frame)) };
  const ways = [
    { name: 'onnxruntime-web, WASM', open: () => inPlainOrt(net, 'wasm'), mostError: 0 },
    { name: 'onnxruntime-web, WebGPU', open: () => inPlainOrt(net, 'webgpu'), mostError: MOST_ERROR.floats },
  ];
  return { name, ways: [...ways, ...ours((settings) => inEngine(net, settings))] };
};

const kernel = (name: string, apply: Kernel): Work => ({
  name,
  ways: [
    { name: 'inferloom, JavaScript', open: () => onCpu(apply), mostError: 0 },
    { name: 'inferloom, WebGPU', open: () => onGpu(apply), mostError: 0 },
  ],
});

const faceOf = (frame: Image, side: number): Image =>
  resizeImage(cropImage(frame, { x: 328, y: 48, width: 160, height: 160 }), side, side, 'bilinear');

export const WORK: Work[] = [
  model('Two layers, 16×16', 'tiny.onnx', 'rgb', (frame) => faceOf(frame, 16)),
  model('YuNet, 640×640', 'yunet.onnx', 'bgr', (frame) => padImage(frame, 640, 640)),
  model('SFace, 8-bit file', 'sface.onnx', 'rgb', (frame) => faceOf(frame, 112)),
  {
    name: 'faces(), three faces',
    ways: [
      { name: 'inferloom, WASM, not compiled', open: () => inFaces({ backend: 'wasm', compile: false }), mostError: 0 },
      // A landmark that moves by a fraction of a pixel gives another crop, and the compiler embeds faces in integers.
      ...ours(inFaces, { webgpu: 0.05, wasm: 0.15 }),
    ],
  },
  kernel('Halve', halveImage),
  kernel('Resize to 224×224, bilinear', (frame) => resizeImage(frame, 224, 224, 'bilinear')),
  kernel('Resize to 224×224, bicubic', (frame) => resizeImage(frame, 224, 224, 'bicubic')),
  kernel('Warp to 112×112', (frame) => warpImage(frame, [1.4, 0.2, 320, -0.2, 1.4, 60], 112, 112)),
];
