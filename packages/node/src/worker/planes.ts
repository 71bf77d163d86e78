import { getOrInsert, type PlaneRecipe, type Session, sizeOf, storageOf, type Tensor, wordsOf } from '@inferloom/core';
import type { Engine } from '@inferloom/engines/engine';
import type { GraphModel } from '@inferloom/graph/model';
import { planeNumbers } from '@inferloom/vision/pixels/to-tensor';

/** 64 MB. A larger buffer is not worth keeping. */
const MAX_KEPT = 2 ** 24;

const tables = new WeakMap<PlaneRecipe, Int32Array>();

function lookUp(pixels: Int32Array, table: Int32Array, a: number, b: number, c: number, planes: Int32Array): void {
  const size = pixels.length;
  for (let i = 0; i < size; i++) {
    const pixel = pixels[i] as number;
    planes[i] = table[(pixel >> a) & 255] as number;
    planes[(i + size) | 0] = table[256 | ((pixel >> b) & 255)] as number;
    planes[(i + size + size) | 0] = table[512 | ((pixel >> c) & 255)] as number;
  }
}

/** Turns four pixels at a time into a word of each colour. */
function splitColours(pixels: Int32Array, red: number, green: number, blue: number, words: Int32Array): void {
  for (let i = 0, quads = pixels.length >> 2; i < quads; i++) {
    const first = pixels[i << 2] as number;
    const second = pixels[(i << 2) | 1] as number;
    const third = pixels[(i << 2) | 2] as number;
    const fourth = pixels[(i << 2) | 3] as number;
    const early = (first & 0xff00ff) | ((second & 0xff00ff) << 8);
    const late = (third & 0xff00ff) | ((fourth & 0xff00ff) << 8);
    words[(red + i) | 0] = (early & 0xffff) | (late << 16);
    words[(blue + i) | 0] = (early >>> 16) | (late & ~0xffff);
    words[(green + i) | 0] =
      ((first >> 8) & 0xff) | (second & 0xff00) | ((third & 0xff00) << 8) | ((fourth & 0xff00) << 16);
  }
}

let planarBytes = new Int32Array();

function writePlanes(pixels: Int32Array, recipe: PlaneRecipe, planes: Float32Array): void {
  const { bytes, mean, scale } = recipe;
  const quads = pixels.length / 4;
  // Where the values are the bytes themselves, `set` widens them many times as fast as a loop.
  if (Number.isInteger(quads) && mean.every((value) => value === 0) && scale.every((value) => value === 1)) {
    if (planarBytes.length < 3 * quads) planarBytes = new Int32Array(3 * quads);
    const [red = 0, green = 0, blue = 0] = [0, 1, 2].map((byte) => bytes.indexOf(byte) * quads);
    splitColours(pixels, red, green, blue, planarBytes);
    planes.set(new Uint8Array(planarBytes.buffer, 0, 3 * pixels.length));
    return;
  }
  const table = getOrInsert(tables, recipe, () => planeNumbers(recipe)[1] as Int32Array);
  const [a = 0, b = 0, c = 0] = bytes.map((byte) => byte * 8);
  lookUp(pixels, table, a, b, c, new Int32Array(planes.buffer, planes.byteOffset));
}

/**
 * Writes tensors of images into buffers that are used again. Fresh ones, at twelve bytes a pixel, would bring on a
 * full collection every few photos. The engine must run one call at a time, and read `data` only in that call's turn.
 */
export function reusingPlanes(engine: Engine<GraphModel>): Engine<GraphModel> {
  const buffers: Float32Array[] = [];

  function inBuffer(tensor: Tensor, place: number): Tensor {
    const { images = [], recipe } = storageOf(tensor, 'images') ?? {};
    const { type, shape } = tensor;
    const size = sizeOf(shape);
    if (!recipe || size > MAX_KEPT) return tensor;
    return {
      type,
      shape,
      get data() {
        const kept = buffers[place];
        const planes = kept && kept.length >= size ? kept : new Float32Array(size);
        buffers[place] = planes;
        for (const [index, image] of images.entries())
          writePlanes(wordsOf(image), recipe, planes.subarray((index * size) / images.length));
        return planes.subarray(0, size);
      },
    };
  }

  return {
    ...engine,
    async open(model, needs) {
      const session = await engine.open(model, needs);
      const run: Session['run'] = (feeds, ...rest) => {
        const entries = Object.entries(feeds).map(([name, tensor], place) => [name, inBuffer(tensor, place)]);
        return session.run(Object.fromEntries(entries), ...rest);
      };
      return { ...session, run };
    },
  };
}
