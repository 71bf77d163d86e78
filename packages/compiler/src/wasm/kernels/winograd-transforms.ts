// The transforms of Winograd's F(2,3) and F(4,3), at the points 0, ±1, ±2 and ∞, with shared terms factored out.
import { type Code, type Local, type several, times, v128 } from '../assembler/code';
import type { ConvLayer } from '../layers';
import type { Context } from './kernel';

const { add, sub, mul } = v128;

interface Tools {
  /** Works a term out once. */
  keep(value: Code): Code;
  /** a × factor + b. */
  scaled(a: Code, factor: number, b: Code): Code;
  all(value: number): Code;
}

type Line = ReturnType<typeof several<Code>>;
type Transforms = Record<'filters' | 'input' | 'output', (line: Line, tools: Tools) => Code[]>;

const TWO: Transforms = {
  filters([g0, g1, g2], { keep, all }) {
    const ends = keep(add(g0, g2));
    return [g0, mul(add(ends, g1), all(1 / 2)), mul(sub(ends, g1), all(1 / 2)), g2];
  },
  input: ([d0, d1, d2, d3]) => [sub(d0, d2), add(d1, d2), sub(d2, d1), sub(d1, d3)],
  output: ([m0, m1, m2, m3]) => [add(add(m0, m1), m2), sub(sub(m1, m2), m3)],
};

const FOUR: Transforms = {
  filters([g0, g1, g2], { keep, scaled, all }) {
    const [near, far] = [keep(mul(add(g0, g2), all(-1 / 6))), keep(scaled(g0, 1 / 24, mul(g2, all(1 / 6))))];
    const middle = [
      scaled(g1, -1 / 6, near),
      scaled(g1, 1 / 6, near),
      scaled(g1, 1 / 12, far),
      scaled(g1, -1 / 12, far),
    ];
    return [mul(g0, all(1 / 4)), ...middle, g2];
  },
  input([d0, d1, d2, d3, d4, d5], { keep, scaled }) {
    const [a, b, c, d] = [keep(scaled(d2, -4, d4)), keep(scaled(d1, -4, d3)), keep(sub(d4, d2)), keep(sub(d3, d1))];
    return [
      scaled(sub(d0, d2), 4, c),
      add(a, b),
      sub(a, b),
      scaled(d, 2, c),
      scaled(d, -2, c),
      scaled(d, -4, sub(d5, d3)),
    ];
  },
  output([m0, m1, m2, m3, m4, m5], { keep, scaled }) {
    const [a, b, c, d] = [keep(add(m1, m2)), keep(sub(m1, m2)), keep(add(m3, m4)), keep(sub(m3, m4))];
    return [add(add(m0, a), c), scaled(d, 2, b), scaled(c, 4, a), scaled(d, 8, add(b, m5))];
  },
};

type Read = (y: number, x: number) => Code;
type Write = (value: Local, y: number, x: number, side: number) => Code;

/** Transforms a square of vectors: its columns, then its rows. It writes from the last result back to the first. */
export function transformer(
  { vector, all, multiplyAdd }: Context,
  { winograd = 2 }: ConvLayer,
  stage: keyof Transforms,
): (read: Read, write: Write) => Code {
  const transform = (winograd === 2 ? TWO : FOUR)[stage];
  const side = stage === 'filters' ? 3 : winograd + 2;
  return (read, write) => {
    const code: Code[] = [];
    const keep = (value: Code): Local => {
      const kept = vector();
      code.push(kept.set(value));
      return kept;
    };
    const tools: Tools = { keep, all, scaled: (a, factor, b) => multiplyAdd(a, all(factor), b) };
    const along = (line: Code[]): Local[] => transform(line as Line, tools).map(keep);
    const columns = times(side, (x) => along(times(side, (y) => keep(read(y, x)))));
    const results = columns[0]?.length ?? 0;
    for (let y = results - 1; y >= 0; y--) {
      const row = along(columns.map((column) => column[y] as Local));
      code.push(row.map((value, x) => write(value, y, x, results)).reverse());
    }
    return code;
  };
}
