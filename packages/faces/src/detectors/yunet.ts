import type { ModelInfo, Tensors } from '@inferloom/core';
import { suppress } from '@inferloom/vision/boxes/suppress';
import { padImage } from '@inferloom/vision/pixels/fit';
import { tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import type { Point } from '@inferloom/vision/pixels/warp';
import type { FoundFace } from '../face';
import type { Detector, Scan } from './detector';
import { searchAnyWayUp } from './orientation';

const STRIDES = [8, 16, 32];
const HEADS = ['cls', 'obj', 'bbox', 'kps'];
const USUAL_OVERLAP = 0.3;

/** A detector for the model, if it has YuNet's outputs. */
export function asYuNet({ inputs, outputs }: ModelInfo): Detector | undefined {
  const names = STRIDES.flatMap((stride) => HEADS.map((head) => `${head}_${stride}`));
  const [input] = inputs;
  if (!input || !names.every((name) => outputs.some((port) => port.name === name))) return undefined;
  const write = tensorWriter({ layout: 'nchw', colour: 'bgr', mean: 0, scale: 1, type: 'float32' });

  return (image, model, options, stream) => {
    const scan: Scan = async (part, minScore, maxOverlap = USUAL_OVERLAP) => {
      const [width, height] = [Math.ceil(part.width / 32) * 32, Math.ceil(part.height / 32) * 32];
      const filters = STRIDES.map((stride) => {
        const level = HEADS.map((head) => `${head}_${stride}`);
        // Slightly lower, so that rounding in the filter drops no face that reaches `minScore`.
        return { outputs: level, factors: level.slice(0, 2), least: 0.999 * minScore ** 2 };
      });
      const heads = await model.run({ [input.name]: write(padImage(part, width, height)) }, names, filters);
      const cells = STRIDES.flatMap((stride) => decodeLevel(heads, stride, width / stride, minScore));
      return suppress(cells, { maxOverlap });
    };
    return searchAnyWayUp(image, scan, options, stream);
  };
}

function decodeLevel(heads: Tensors, stride: number, columns: number, minScore: number): FoundFace[] {
  const head = (name: string): Float32Array => heads[`${name}_${stride}`]?.data as Float32Array;
  const [classes, objects, boxes, points] = [head('cls'), head('obj'), head('bbox'), head('kps')];
  const faceAt = (cell: number, score: number): FoundFace => {
    const pointAt = (offsets: Float32Array, at: number): Point => ({
      x: ((cell % columns) + (offsets[at] as number)) * stride,
      y: (Math.floor(cell / columns) + (offsets[at + 1] as number)) * stride,
    });
    const centre = pointAt(boxes, cell * 4);
    const width = Math.exp(boxes[cell * 4 + 2] as number) * stride;
    const height = Math.exp(boxes[cell * 4 + 3] as number) * stride;
    const landmarks = [0, 2, 4, 6, 8].map((offset) => pointAt(points, cell * 10 + offset));
    return { box: { x: centre.x - width / 2, y: centre.y - height / 2, width, height }, score, landmarks };
  };
  const faces: FoundFace[] = [];
  for (let cell = 0; cell < classes.length; cell++) {
    const score = Math.sqrt(Math.min(1, classes[cell] as number) * Math.min(1, objects[cell] as number));
    if (score >= minScore) faces.push(faceAt(cell, score));
  }
  return faces;
}
