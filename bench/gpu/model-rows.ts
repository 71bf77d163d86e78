// The rows that the archive and the demo's page both run.
import type { Image, Tensor } from '../../packages/core/src';
import { decodeOnnx } from '../../packages/formats/src/onnx/decode';
import { writeOnnx } from '../../packages/formats/src/onnx/write';
import { withComputedOutputs } from '../../packages/graph/src/passes/computed-outputs';
import { unpackWeights } from '../../packages/graph/src/passes/unpack-weights';
import { removeUnreadInputs } from '../../packages/graph/src/passes/unread-inputs';
import { padImage } from '../../packages/vision/src/pixels/fit';
import { cropImage } from '../../packages/vision/src/pixels/image';
import { resizeImage } from '../../packages/vision/src/pixels/resize';
import { miniLm, mobileNetV3Small, resNet50, twoLayers, vitBase } from './networks';
import { type Feeding, inEngine, inOrt } from './ways/models';
import { productOnCpu, productOnGpu, REPEATS, SIDE } from './ways/product';
import { type Host, OURS, PEER, PRODUCT, type Provider, type Way, type Work } from './work';

const MOST_ERROR = { floats: 0.001, halves: 0.02 };
const [PICTURES, TEXTS, TOKENS] = [8, 32, 64];

/**
 * ONNX Runtime is at its best on float weights. It would also have every input fed, and SFace lists some that nothing
 * reads. Its replays get an output wrong that only reshapes another value, as YuNet's do.
 */
export const forPeer = (bytes: Uint8Array): Uint8Array =>
  writeOnnx(withComputedOutputs(removeUnreadInputs(unpackWeights(decodeOnnx(bytes)))));

function model(
  name: string,
  file: (host: Host) => Uint8Array | Promise<Uint8Array>,
  feeding: Feeding,
  multiplyAdds?: number,
): Work {
  const peer =
    (provider: Provider, isCaptured?: boolean): Way['prepare'] =>
    async (host) => {
      const bytes = forPeer(await file(host));
      return () => inOrt(host, bytes, feeding, provider, isCaptured);
    };
  const ours =
    (backend: Provider): Way['prepare'] =>
    async (host) => {
      const bytes = await file(host);
      return () => inEngine(host, bytes, feeding, backend);
    };
  const isBatch = 'tensorsOf' in feeding;
  const ways: Way[] = [
    { name: 'onnxruntime-web, WASM', prepare: peer('wasm'), mostError: 0, isUntimed: isBatch },
    ...(isBatch ? [] : [{ name: 'inferloom, WASM', prepare: ours('wasm'), mostError: MOST_ERROR.floats }]),
    { name: PEER, prepare: peer('webgpu'), mostError: MOST_ERROR.floats },
    // It captures its second run.
    { name: `${PEER}, graph capture`, prepare: peer('webgpu', true), mostError: MOST_ERROR.floats, callsToSettle: 2 },
    { name: OURS, prepare: ours('webgpu'), mostError: MOST_ERROR.halves },
  ];
  return { name, ways, multiplyAdds };
}

const faceOf =
  (side: number) =>
  (frame: Image): Image =>
    resizeImage(cropImage(frame, { x: 328, y: 48, width: 160, height: 160 }), side, side, 'bilinear');
const RAW = { colour: 'rgb', mean: 0, scale: 1 } as const;

/** Each element comes from a byte of the frame. */
const fromBytes = ({ data }: Image, length: number, change: (byte: number, index: number) => number): number[] =>
  Array.from({ length }, (_, index) => change(data[index % data.length] as number, index));
const floats = (shape: number[], values: number[]): Tensor => ({
  type: 'float32',
  shape,
  data: Float32Array.from(values),
});

const PICTURE_BATCH: Feeding = {
  tensorsOf: (frame) => ({
    x: floats(
      [PICTURES, 3, 224, 224],
      fromBytes(frame, PICTURES * 3 * 224 * 224, (byte) => byte / 128 - 1),
    ),
  }),
};
const TEXT_BATCH: Feeding = {
  tensorsOf: (frame) => ({
    ids: {
      type: 'int32',
      shape: [TEXTS, TOKENS],
      data: Int32Array.from(fromBytes(frame, TEXTS * TOKENS, (byte, index) => 100 * byte + index)),
    },
    mask: floats([TEXTS, 1, 1, TOKENS], Array(TEXTS * TOKENS).fill(1)),
  }),
};

export const MODEL_WORK: Work[] = [
  {
    name: PRODUCT,
    multiplyAdds: REPEATS * SIDE ** 3,
    ways: [
      { name: 'JavaScript', prepare: async () => productOnCpu, mostError: 0, isUntimed: true },
      ...[4, 8].map(
        (tile): Way => ({
          name: `Hand-written WGSL, ${tile}×${tile}`,
          prepare: async (host) => () => productOnGpu(host, tile),
          mostError: MOST_ERROR.floats,
        }),
      ),
    ],
  },
  model('Two layers, 16×16', twoLayers, { pictureOf: faceOf(16), pixels: RAW }),
  model('YuNet, 640×640', (host) => host.readModel('detector'), {
    pictureOf: (frame) => padImage(frame, 640, 640),
    pixels: { ...RAW, colour: 'bgr' },
  }),
  model('SFace', (host) => host.readModel('embedder'), { pictureOf: faceOf(112), pixels: RAW }),
  model('MobileNetV3-Small', mobileNetV3Small, { pictureOf: faceOf(224), pixels: { ...RAW, mean: 128, scale: 64 } }),
  model(`ResNet-50, ${PICTURES} pictures`, () => resNet50(PICTURES), PICTURE_BATCH, PICTURES * 4.09e9),
  model(`ViT-B/16, ${PICTURES} pictures`, () => vitBase(PICTURES), PICTURE_BATCH, PICTURES * 17.56e9),
  model(
    `MiniLM, ${TEXTS} × ${TOKENS} tokens`,
    () => miniLm(TEXTS, TOKENS),
    TEXT_BATCH,
    TEXTS * TOKENS * 6 * 384 * (12 * 384 + 2 * TOKENS),
  ),
];
