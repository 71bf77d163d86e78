import { describeTensor, failure, type Image, type ModelInfo } from '@inferloom/core';
import { type ImagePort, readImagePort, type TensorFormat } from '@inferloom/vision/pixels/to-tensor';
import type { Point } from '@inferloom/vision/pixels/warp';
import { STANDARD_SIDE, standardFraming, toPoints } from './framing';
import { isSFace } from './sface';

export { type Framing, standardFraming, toPoints } from './framing';

/** A crop remembers its template, so an embedder that wants another can tell. */
export interface AlignedFace extends Image {
  template?: Point[];
}

export type Colouring = Pick<TensorFormat, 'colour' | 'mean' | 'scale'>;

/** The defaults for an embedder with a square input of this side, and 128 numbers out. */
const KNOWN: { side: number; template: Point[]; colouring: Colouring }[] = [
  // SFace, whose graph does its own normalising.
  { side: STANDARD_SIDE, template: standardFraming().template, colouring: { colour: 'rgb', mean: 0, scale: 1 } },
  // dlib's ResNet, which is face-api.js's recogniser.
  {
    side: 150,
    template: toPoints([
      [47.55, 46.6],
      [100.5, 46.6],
      [74.01, 76.56],
      [50.41, 103.02],
      [97.61, 103.02],
    ]),
    colouring: { colour: 'rgb', mean: [122.782, 117.001, 104.298], scale: 255 },
  },
];

export interface Embedder extends ImagePort {
  input: string;
  output: string;
  /** Of its vectors, where the model tells. */
  length: number | null;
  /** Set for those of SFace's or dlib's shapes. */
  template?: Point[];
  colouring?: Colouring;
}

/** Shapes alone do not say how pixels are scaled: MobileFaceNet has SFace's, and takes them from −1 to 1. */
export function knowsPixels({ identity, takesRawPixels, inputs, outputs }: ModelInfo): boolean {
  // These are the names that `inferloom convert` gives dlib's ResNet.
  const isDlib = identity === 'dlib-resnet' || (inputs[0]?.name === 'face' && outputs[0]?.name === 'descriptor');
  return isDlib || isSFace(identity) || Boolean(takesRawPixels);
}

export function describeEmbedder({ name, inputs, outputs }: ModelInfo): Embedder {
  const [[input], [output]] = [inputs, outputs];
  const port = input && inputs.length === 1 ? readImagePort(input) : undefined;
  if (!input || !port || !output) {
    const reason = `The model "${name}" is not a face embedder: it takes ${inputs.map(describeTensor).join(', ')}.`;
    throw failure('unsupported-model', reason, 'Use a model that takes one picture and gives one vector.');
  }
  const known = KNOWN.find(
    ({ side }) =>
      port.layout === 'nchw' && port.size?.every((length) => length === side) && output.shape?.at(-1) === 128,
  );
  const sides = output.shape?.slice(output.shape.length > 1 ? 1 : 0) ?? [null];
  const length = sides.reduce((size: number, side) => size * (side ?? 0), 1) || null;
  return {
    ...port,
    length,
    input: input.name,
    output: output.name,
    template: known?.template,
    colouring: known?.colouring,
  };
}
