// Writes one kernel's WGSL. Its text depends only on the kinds of its layers. Sizes, addresses and most constants are
// parameters, so that layers share pipelines, and a new size needs no new one.

import { getOrInsert, type PlaneRecipe } from '@inferloom/core';
import type { FeatureMap } from '../../program/buffers';
import type { ExtentOf } from '../../program/sizes';
import { quadsIn } from '../layers';

/** Where everything lies in one run. */
export interface Layout {
  extentOf: ExtentOf;
  /** In quads of `maps`, or for a root in words of `inputs`. */
  addressOf(map: FeatureMap): number;
  /** Set for a root that is given as pixels. */
  recipeOf(root: FeatureMap): PlaneRecipe | undefined;
  /** Puts floats in `inputs`, and gives their address. */
  addTable(numbers: Float32Array): number;
}

/** Up to four integers. */
export type Parameter = (layout: Layout) => ArrayLike<number>;

/** WGSL for a quad of a map, given WGSL for the pixel's (item, row, column) and for the quad's index. */
export type Reader = (at: string, quad: string) => string;

export interface Sources {
  /** The address in `constants` of what `make` gives. It is called once for each key. */
  addConstant(key: object, make: () => Float32Array): number;
  /** For a map that is not stored: writes the function that computes it. */
  inline(map: FeatureMap, writer: Writer): Reader | undefined;
}

export const times = (count: number, line: (index: number) => string, separator = '\n'): string =>
  Array.from({ length: count }, (_, index) => line(index)).join(separator);

/** A length of 1 has a stride of 0, which broadcasts it. */
export const stridesFor = (lengths: readonly number[], strides: number[]): number[] =>
  strides.map((stride, axis) => (lengths[axis] === 1 ? 0 : stride));

export class Writer {
  /** Each name starts with `$`, which becomes a prefix of the kernel's own when it joins a shader. */
  readonly functions: string[] = [];
  readonly parameters: Parameter[] = [];
  /** The stored maps and the roots that the kernel reads. */
  readonly reads = new Set<FeatureMap>();
  readonly #sources: Sources;
  readonly #readers = new Map<FeatureMap, Reader>();
  readonly #sizes = new Map<FeatureMap, string>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** A `vec4i`. */
  ints(values: number[] | Parameter): string {
    return `parameters[job + ${this.parameters.push(Array.isArray(values) ? () => values : values) - 1}]`;
  }

  /** A `vec4f`. */
  floats(values: number[] | ((layout: Layout) => number[])): string {
    const bits: Parameter = (layout) =>
      new Int32Array(Float32Array.from(Array.isArray(values) ? values : values(layout)).buffer);
    return `bitcast<vec4f>(${this.ints(bits)})`;
  }

  /** Gives WGSL for the array's quad at an index. */
  constant(key: object, make = () => key as Float32Array): (index: string) => string {
    const address = this.ints([this.#sources.addConstant(key, make)]);
    return (index) => `constants[${address}.x + ${index}]`;
  }

  /** A `vec4i` of the map's items, rows, columns and quads. */
  sizeOf(map: FeatureMap): string {
    return getOrInsert(this.#sizes, map, () =>
      this.ints(({ extentOf }) => [extentOf(map).batch, ...extentOf(map).size, quadsIn(map.channels)]),
    );
  }

  /** Gives WGSL for a call of the function. */
  define(parameters: string, result: string, body: string): (...operands: string[]) => string {
    const name = `$f${this.functions.length}`;
    this.functions.push(`fn ${name}(job: i32, ${parameters}) ${result && `-> ${result}`} {${body}\n}`);
    return (...operands) => `${name}(job, ${operands.join(', ')})`;
  }

  defineReader(body: string): Reader {
    return this.define('at: vec3i, quad: i32', 'vec4f', body);
  }

  /** A stored map's quad, to read or to assign. With `asTokens`, a position is (item, pixel, 0). */
  element(map: FeatureMap, asTokens = false): Reader {
    const place = this.ints(({ extentOf, addressOf }) => {
      const [{ batch, size }, quads] = [extentOf(map), quadsIn(map.channels)];
      const [rows, columns] = asTokens ? [size[0] * size[1], 1] : size;
      return [...stridesFor([batch, rows, columns], [rows * columns * quads, columns * quads, quads]), addressOf(map)];
    });
    return (at, quad) => `maps[address(${place}, ${at}) + ${quad}]`;
  }

  /** A position outside the map gives any value, since Dawn, wgpu and WebKit all clamp an index to its buffer. */
  read(map: FeatureMap): Reader {
    return getOrInsert(this.#readers, map, () => this.#sources.inline(map, this) ?? this.readStored(map));
  }

  readStored(map: FeatureMap, asTokens = false): Reader {
    this.reads.add(map);
    return this.element(map, asTokens);
  }

  /**
   * Reads quads of a run of `length` channels, which starts at any multiple of `step` past `offset`, and has zeros
   * after its end.
   */
  readRun(
    read: Reader,
    { channels }: FeatureMap,
    { offset = 0, step, length }: { offset?: number; step: number; length: number },
  ): (at: string, run: string, quad: string) => string {
    const isWhole = length === channels;
    if (isWhole) return (at, _, quad) => read(at, quad);
    if ([offset, step, length].every((each) => each % 4 === 0)) {
      const place = this.ints([offset / 4, step / 4]);
      return (at, run, quad) => read(at, `${place}.x + (${run}) * ${place}.y + ${quad}`);
    }
    const body = /* wgsl */ `
      let place = ${this.ints([offset, step, length])};
      var value = vec4f();
      for (var lane = 0; lane < min(4, place.z - 4 * quad); lane++) {
        let channel = place.x + run * place.y + 4 * quad + lane;
        value[lane] = ${read('at', '(channel >> 2)')}[channel & 3];
      }
      return value;`;
    return this.define('at: vec3i, run: i32, quad: i32', 'vec4f', body);
  }
}
