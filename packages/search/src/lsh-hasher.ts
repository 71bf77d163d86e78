import { type LshKernels, SKETCH, SKETCH_BITS, VECTOR } from './lsh-kernels';
import { dot } from './similarity';

/** How many buckets a vector is in, on average. More find more neighbours, and a search costs the square of this. */
export const BUCKETS_EACH = 24;
const MAX_BUCKETS_EACH = 2 * BUCKETS_EACH;
/** A little of the centre stays, so that a vector at the centre still has a direction. */
const CENTRING = 0.98;
/** Two and a half standard deviations of a pair's Hamming distance. */
const MARGIN_BITS = 24;

const powerOfTwoFrom = (least: number): number => 2 ** Math.ceil(Math.log2(least));

/** The sizes and addresses for hashing so many vectors. `end` is the first address that it leaves free. */
export function planHashing(dimensions: number, count: number) {
  const padded = powerOfTwoFrom(Math.max(128, dimensions));
  // Hashing takes time in proportion to this, and searching to the count over this. The factor balances the two.
  const directions = Math.max(4 * padded, powerOfTwoFrom(6 * Math.sqrt(count)));
  const signs = VECTOR + 4 * padded;
  const projections = signs + 8 * directions;
  return { padded, directions, signs, projections, end: projections + 4 * directions };
}

/**
 * Projects a vector on random directions. It belongs to the bucket of each direction, or its opposite, along which it
 * reaches unusually far, and the signs of the first projections are its sketch. The directions are the same every time.
 */
export class LshHasher {
  readonly #kernels: LshKernels;
  readonly #plan: ReturnType<typeof planHashing>;
  readonly #centre: Float32Array;
  readonly #vector: Float32Array;
  readonly #projections: Float32Array;
  readonly #sketch: Int32Array;
  /** In standard deviations: the point past which `BUCKETS_EACH` of the projections lie, if they are normal. */
  readonly #cutoff: number;

  /** Some embedders put all their vectors in a narrow cone, so directions are taken from the mean of `sample`. */
  constructor(kernels: LshKernels, plan: ReturnType<typeof planHashing>, sample: Float32Array[]) {
    const { buffer } = kernels.memory;
    const sum = new Float64Array((sample[0] as Float32Array).length);
    for (const vector of sample) {
      const scale = CENTRING / sample.length / (Math.sqrt(dot(vector, vector)) || 1);
      for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] as number) + scale * (vector[i] as number);
    }
    this.#kernels = kernels;
    this.#plan = plan;
    this.#centre = Float32Array.from(sum);
    this.#vector = new Float32Array(buffer, VECTOR, sum.length);
    this.#projections = new Float32Array(buffer, plan.projections, plan.directions);
    this.#sketch = new Int32Array(buffer, SKETCH, SKETCH_BITS / 32);
    this.#cutoff = Math.sqrt(2 * Math.log(plan.directions / BUCKETS_EACH)) - 0.45;
    const signs = new Float32Array(buffer, plan.signs, 2 * plan.directions);
    for (let i = 0, state = 1; i < signs.length; i++) {
      state = (state * 48_271) % 2_147_483_647;
      signs[i] = state < 2 ** 30 ? -1 : 1;
    }
  }

  /** The Hamming distance that two sketches nearly always stay under, if their vectors have this cosine or more. */
  boundFor(cosine: number): number {
    const shared = (dot(this.#centre, this.#centre) * (2 - CENTRING)) / CENTRING;
    const centred = Math.max(-1, Math.min(1, (cosine - shared) / (1 - shared)));
    return Math.min(SKETCH_BITS + 1, Math.ceil((SKETCH_BITS * Math.acos(centred)) / Math.PI) + MARGIN_BITS);
  }

  /** Gives the vector's buckets, and leaves its sketch at `SKETCH`. */
  hash(vector: Float32Array): number[] {
    const [centred, projections, { padded, directions, ...addresses }] = [this.#vector, this.#projections, this.#plan];
    const scale = 1 / (Math.sqrt(dot(vector, vector)) || 1);
    for (let i = 0; i < centred.length; i++) centred[i] = scale * (vector[i] as number) - (this.#centre[i] as number);
    for (let at = 0; at < 4 * directions; at += 16 * padded)
      this.#kernels.rotate(addresses.projections + at, addresses.signs + 2 * at, 16 * padded);

    for (let word = 0; word < this.#sketch.length; word++) {
      let bits = 0;
      for (let bit = 0; bit < 32; bit++) bits |= Number((projections[32 * word + bit] as number) > 0) << bit;
      this.#sketch[word] = bits;
    }
    const cutoff = this.#cutoff * Math.sqrt(padded * dot(centred, centred));
    const buckets: number[] = [];
    for (let i = 0; i < directions; i++) {
      const value = projections[i] as number;
      if (Math.abs(value) > cutoff && buckets.push(2 * i + Number(value > 0)) === MAX_BUCKETS_EACH) break;
    }
    return buckets;
  }
}
