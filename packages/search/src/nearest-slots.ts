/** How many candidates a query keeps. */
const LENGTH = 8;
/** An entry is a distance above a slot of this many bits. */
export const SLOT_BITS = 23;
const SLOT_MASK = 0x7f_ffff;
const EMPTY = 0xffff_ffff;

/** For each of many queries, the slots at the least distances so far. */
export class NearestSlots {
  /** The distance that a slot must be under to enter each list. 0 closes the list. */
  readonly bounds: Uint16Array;
  readonly #entries: Uint32Array;

  constructor(queries: number, bound: number) {
    this.bounds = new Uint16Array(queries).fill(bound);
    this.#entries = new Uint32Array(queries * LENGTH).fill(EMPTY);
  }

  /** The distance must be under the query's bound. A slot may be offered again. */
  offer(query: number, slot: number, distance: number): void {
    const entries = this.#entries;
    const entry = distance * 2 ** SLOT_BITS + slot;
    const last = (query + 1) * LENGTH - 1;
    let place = query * LENGTH;
    while ((entries[place] as number) < entry) place++;
    if (entries[place] === entry) return;
    for (let at = last; at > place; at--) entries[at] = entries[at - 1] as number;
    entries[place] = entry;
    if (entries[last] !== EMPTY) this.bounds[query] = (entries[last] as number) >>> SLOT_BITS;
  }

  /** The list must be full. */
  farthestOf(query: number): number {
    return (this.#entries[(query + 1) * LENGTH - 1] as number) & SLOT_MASK;
  }

  /** Those at distances from `least` to under `bound`, the nearest first. */
  slotsOf(query: number, least = 0, bound = EMPTY >>> SLOT_BITS): number[] {
    const slots: number[] = [];
    for (let at = query * LENGTH; at < (query + 1) * LENGTH; at++) {
      const entry = this.#entries[at] as number;
      if (entry >>> SLOT_BITS >= bound) break;
      if (entry >>> SLOT_BITS >= least) slots.push(entry & SLOT_MASK);
    }
    return slots;
  }
}
