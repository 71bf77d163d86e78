import type { RowFilter, Tensors } from '@inferloom/core';
import { relativeError } from '@inferloom/graph/tensor/compare';

export type Run = (inputs: Tensors, wanted: readonly string[], filters: RowFilter[]) => Promise<Tensors>;

/** A session for one set of shapes, whose GPU commands were recorded once and are replayed. */
export interface Replay {
  run(inputs: Tensors, filters: RowFilter[]): Promise<Tensors>;
  dispose(): Promise<void>;
}

/** Makes a replay for calls like this one. It rejects, or gives `undefined`, when it cannot. */
export type Capture = (inputs: Tensors, wanted: string[], inFloat16: boolean) => Promise<Replay | undefined>;

/** Capturing takes about as long as loading, so it waits for shapes that recur, as a stream's do. */
const CALLS_BEFORE_CAPTURE = 3;
/** Each holds a copy of the weights. */
const MOST_REPLAYS = 4;
const MOST_SHAPES_COUNTED = 64;
/** The relative L2 error from the general session's output. 0.01 is a cosine of 0.99995. */
const MOST_ERROR = { float16: 0.01, float32: 0.001 };

interface Shapes {
  calls: number;
  /** The forms that have not failed, best first. */
  forms: (keyof typeof MOST_ERROR)[];
  replay?: Replay;
}

/**
 * Runs recurring shapes by replay, in float16 if the device has it. A replay is compared
 * with the general session on real inputs, at its start and then at each doubling of its calls, and dropped if it differs.
 */
export function withReplays(
  general: Run,
  capture: Capture,
  hasFloat16: boolean,
): { run: Run; dispose(): Promise<void> } {
  const seen = new Map<string, Shapes>();
  const replays = (): Replay[] => [...seen.values()].flatMap(({ replay }) => replay ?? []);

  function count(inputs: Tensors, wanted: readonly string[]): Shapes {
    const key = JSON.stringify([Object.values(inputs).map(({ shape }) => shape), wanted]);
    const shapes = seen.get(key) ?? { calls: 0, forms: hasFloat16 ? ['float16', 'float32'] : ['float32'] };
    if (!seen.has(key) && seen.size >= MOST_SHAPES_COUNTED)
      for (const [other, { replay }] of seen) if (!replay) seen.delete(other);
    seen.set(key, shapes);
    shapes.calls++;
    return shapes;
  }

  /** Leaves the shapes with the best replay that gives these outputs, or with none. */
  async function check(shapes: Shapes, inputs: Tensors, expected: Tensors): Promise<void> {
    for (let [form] = shapes.forms; form; [form] = shapes.forms) {
      shapes.replay ??= await capture(inputs, Object.keys(expected), form === 'float16').catch(() => undefined);
      const found = await shapes.replay?.run(inputs, []).catch(() => undefined);
      if (found && isClose(found, expected, MOST_ERROR[form])) return;
      await shapes.replay?.dispose();
      shapes.replay = undefined;
      shapes.forms.shift();
    }
  }

  return {
    async run(inputs, wanted, filters) {
      const shapes = count(inputs, wanted);
      const { calls, replay, forms } = shapes;
      const age = calls - CALLS_BEFORE_CAPTURE;
      const isDue = age >= 0 && (age & (age - 1)) === 0 && forms.length > 0;
      if (replay && !isDue) {
        const outputs = await replay.run(inputs, filters);
        // float16 overflows at 65,504.
        if (forms[0] !== 'float16' || areFinite(outputs)) return outputs;
      } else if (!isDue || (!replay && replays().length >= MOST_REPLAYS)) return general(inputs, wanted, filters);
      const expected = await general(inputs, wanted, []);
      await check(shapes, inputs, expected);
      return expected;
    },
    async dispose() {
      for (const replay of replays()) await replay.dispose();
      seen.clear();
    },
  };
}

const floatsOf = (tensors: Tensors, name: string): Float32Array => tensors[name]?.data as Float32Array;
const areFinite = (outputs: Tensors): boolean =>
  Object.keys(outputs).every((name) => floatsOf(outputs, name).every(Number.isFinite));

const isClose = (found: Tensors, expected: Tensors, mostError: number): boolean =>
  Object.keys(expected).every((name) => relativeError(floatsOf(found, name), floatsOf(expected, name)) <= mostError);
