/** The draws of `java.util.Random`, which a seeded process starts afresh for each image. */
export class JavaRandom {
  #state: bigint;

  constructor(seed: number) {
    this.#state = BigInt.asUintN(48, BigInt(seed) ^ 0x5deece66dn);
  }

  #next(bits: number): number {
    this.#state = BigInt.asUintN(48, this.#state * 0x5deece66dn + 11n);
    return Number(this.#state >> BigInt(48 - bits));
  }

  nextInt(bound: number): number {
    if ((bound & (bound - 1)) === 0) return Math.floor((bound * this.#next(31)) / 2 ** 31);
    for (;;) {
      const bits = this.#next(31);
      if (bits - (bits % bound) + bound <= 2 ** 31) return bits % bound;
    }
  }

  nextFloat(): number {
    return this.#next(24) / 2 ** 24;
  }
}
