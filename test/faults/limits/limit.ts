/** A call of test/faults/capped/calls.ts, and its arguments. */
type Call = [name: string, ...args: unknown[]];

/** A row of docs/reference/limits.md. */
export interface Limit {
  what: string;
  /** A size that works, where one can be tried, and one that is refused: by default, one more. */
  most?: number;
  past?: number;
  call(size: number): Call | Promise<Call>;
  code: string;
  words: string;
  /** The cap, for a slow case, which gets a process of its own. */
  mb?: number;
}

export const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, i) => make(i));
export const nested = (depth: number, wrap, core) => times(depth, () => 0).reduce((inner) => wrap(inner), core);
