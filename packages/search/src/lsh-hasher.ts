import { CUTOFF, type LshKernels, SKETCH, SKETCH_BITS, VECTOR } from './lsh-kernels';
import { dot } from './similarity';

/** How many buckets a vector is in, on average. More find more neighbours, and a search costs the square of this. */
export const BUCKETS_EACH = 24;
const MAX_BUCKETS_EACH = 2 * BUCKETS_EACH;
/** A little of the centre stays, so that a vector at the centre still has a direction. */
const CENTRING = 0.98;

const powerOfTwoFrom = (least: number): number => 2 ** Math.ceil(Math.log2(least));

/** The sizes and addresses for hashing so many vectors. `end` is the first address that it leaves free. */
export function planHashing(dimensions: number, count: number) {
  const padded = powerOfTwoFrom(Math.max(128, dimensions));
  // Hashing takes time in proportion to this, and searching to the count over this. The factor balances the two.
  const directions = Math.max(4 * padded, powerOfTwoFrom(6 * Math.sqrt(count)));
  const signs = VECTOR + 4 * padded;
  const projections = signs + 8 * directions;
  const marks = projections + 4 * directions;
  return { padded, directions, signs, projections, marks, end: marks + directions / 8 };
}

/**
 * Projects a vector on random directions. It belongs to the bucket of each direction, or its opposite, along which it
 * reaches unusually far, and the signs of the first projections are its sketch. The directions are the same every time.
 */
export class LshHasher {
  readonly #kernels: LshKernels;
  readonly #plan: ReturnType<typeof planHashing>;
  readonly #centre: Float32Array;
  readonly #floats: Float32Array;
  readonly #marks: Int32Array;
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
    this.#floats = new Float32Array(buffer, 0, plan.marks / 4);
    this.#marks = new Int32Array(buffer, plan.marks, plan.directions / 32);
    this.#cutoff = Math.sqrt(2 * Math.log(plan.directions / BUCKETS_EACH)) - 0.45;
    const signs = new Float32Array(buffer, plan.signs, 2 * plan.directions);
    for (let i = 0, state = 1; i < signs.length; i++) {
      state = (state * 48_271) % 2_147_483_647;
      signs[i] = state < 2 ** 30 ? -1 : 1;
    }
  }

  /** The mean Hamming distance between the sketches of two vectors with this cosine. */
  distanceAt(cosine: number): number {
    const shared = (dot(this.#centre, this.#centre) * (2 - CENTRING)) / CENTRING;
    const centred = Math.max(-1, Math.min(1, (cosine - shared) / (1 - shared)));
    return Math.ceil((SKETCH_BITS * Math.acos(centred)) / Math.PI);
  }

  /** Gives the vector's buckets, and leaves its sketch at `SKETCH`. */
  hash(vector: Float32Array): number[] {
    const kernels = this.#kernels;
    const plan = this.#plan;
    const floats = this.#floats;
    const scale = 1 / (Math.sqrt(dot(vector, vector)) || 1);
    let square = 0;
    for (let i = 0; i < vector.length; i++) {
      const centred = scale * (vector[i] as number) - (this.#centre[i] as number);
      floats[VECTOR / 4 + i] = centred;
      square += centred * centred;
    }
    for (let at = 0; at < 4 * plan.directions; at += 16 * plan.padded)
      kernels.rotate(plan.projections + at, plan.signs + 2 * at, 16 * plan.padded);

    kernels.markNegative(plan.projections, plan.projections + 4 * SKETCH_BITS, SKETCH);
    floats[CUTOFF / 4] = this.#cutoff * Math.sqrt(plan.padded * square);
    kernels.markFar(plan.projections, plan.marks, plan.marks);
    const buckets: number[] = [];
    for (let word = 0; word < this.#marks.length; word++) {
      for (let bits = this.#marks[word] as number; bits !== 0 && buckets.length < MAX_BUCKETS_EACH; bits &= bits - 1) {
        const direction = 32 * word + 31 - Math.clz32(bits & -bits);
        buckets.push(2 * direction + Number((floats[plan.projections / 4 + direction] as number) > 0));
      }
    }
    return buckets;
  }
}
