import { describeTensor, failure, joinTensors, type ModelInfo, type Tensor } from '@inferloom/core';
import { suppress } from '@inferloom/vision/boxes/suppress';
import { fitImage, type Placement } from '@inferloom/vision/pixels/fit';
import { readImagePort, tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import type { FoundFace } from '../face';
import type { Detector } from './detector';

/** Anchors sit at the centres of the cells of two square grids. */
const GRIDS = [
  { cells: 16, perCell: 2 },
  { cells: 8, perCell: 6 },
];
const ANCHORS = 896;
/** A centre offset, a size, and six landmark offsets. */
const FIELDS = 16;

/** A detector for the model, if it has BlazeFace's input and a pair of outputs for each grid, or for both. */
export function asBlazeFace({ inputs, outputs }: ModelInfo): Detector | undefined {
  const [input] = inputs;
  const port = input && readImagePort(input);
  const size = port?.size;
  const isSquare = size && size[0] === size[1] && [128, 256].includes(size[0]);
  const couldBeHead = ({ shape }: { shape?: (number | null)[] }): boolean =>
    !shape || [1, FIELDS].includes(shape.at(-1) ?? 0);
  if (!input || !isSquare || ![2, 4].includes(outputs.length) || !outputs.every(couldBeHead)) return undefined;
  const write = tensorWriter({ layout: port.layout, colour: 'rgb', mean: 127.5, scale: 127.5, type: 'float32' });

  return async (image, model, options) => {
    const fitted = fitImage(image, { size, resize: 'contain', filter: 'triangle' });
    const heads = Object.values(await model.run({ [input.name]: write(fitted.image) }));
    return suppress(decode(joinHeads(heads, 1), joinHeads(heads, FIELDS), fitted.placement, options.minScore), options);
  };
}

/** The outputs of one width, the finer grid's first. */
function joinHeads(heads: Tensor[], width: number): Float32Array {
  const parts = heads.filter(({ shape }) => shape.at(-1) === width).sort((a, b) => b.data.length - a.data.length);
  if (parts.reduce((sum, { data }) => sum + data.length, 0) !== ANCHORS * width) {
    const reason = `The outputs ${heads.map(describeTensor).join(', ')} are not BlazeFace's.`;
    throw failure('unsupported-model', reason, 'Use YuNet, SCRFD or BlazeFace as the detector.');
  }
  return joinTensors(parts, [ANCHORS, width]).data as Float32Array;
}

function decode(logits: Float32Array, fields: Float32Array, placement: Placement, minScore: number): FoundFace[] {
  const { scaleX, scaleY } = placement;
  const faces: FoundFace[] = [];
  let anchor = 0;
  for (const { cells, perCell } of GRIDS) {
    for (let index = 0; index < cells * cells * perCell; index++, anchor++) {
      const score = 1 / (1 + Math.exp(-(logits[anchor] as number)));
      if (!(score >= minScore)) continue;
      const cell = Math.floor(index / perCell);
      const field = (offset: number): number => fields[anchor * FIELDS + offset] as number;
      const pointAt = (offset: number): { x: number; y: number } => ({
        x: ((((cell % cells) + 0.5) / cells) * placement.width + field(offset) - placement.x) / scaleX,
        y: (((Math.floor(cell / cells) + 0.5) / cells) * placement.height + field(offset + 1) - placement.y) / scaleY,
      });
      const [centre, width, height] = [pointAt(0), field(2) / scaleX, field(3) / scaleY];
      const box = { x: centre.x - width / 2, y: centre.y - height / 2, width, height };
      faces.push({ box, score, landmarks: [4, 6, 8, 10, 12, 14].map(pointAt) });
    }
  }
  return faces;
}
