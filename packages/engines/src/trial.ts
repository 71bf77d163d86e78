import { allocate, type ModelNeeds, type Port, type Session, sizeOf, type Tensors } from '@inferloom/core';

/** For a picture of free size: a camera's frame if the step feeds it whole, and else a classifier's crop. */
const [FRAME, CROP] = [
  [480, 640],
  [224, 224],
];
/** For any other free length. Most networks divide theirs by up to 32. */
const TRIAL_LENGTH = 64;
/** WASM is optimised, and a GPU's shaders are compiled and captured, over the first few. */
const MOST_RUNS = 8;
/** No further run starts after so long, once there have been two. */
const MOST_MS = 600;

function trialShape({ shape = [] }: Port, needs?: ModelNeeds): number[] {
  const isPicture = shape.length === 4 && (shape[1] === 3 || shape[3] === 3);
  const sides = isPicture ? [...((needs?.anySize ? FRAME : CROP) as number[])] : [];
  return shape.map((length, axis) => length ?? (axis === 0 ? 1 : (sides.shift() ?? TRIAL_LENGTH)));
}

/** The best time of a few runs on zeros. It stops at the first that is under `enoughMs`. */
export async function timeSession(session: Session, needs: ModelNeeds | undefined, enoughMs: number): Promise<number> {
  const entries = session.inputs.map((port) => {
    const [{ name, type }, shape] = [port, trialShape(port, needs)];
    return [
      name,
      { type, shape, data: type === 'string' ? Array(sizeOf(shape)).fill('') : allocate(type, sizeOf(shape)) },
    ];
  });
  const inputs: Tensors = Object.fromEntries(entries);
  const wanted = session.outputs.map(({ name }) => name);
  let [best, spent] = [Number.POSITIVE_INFINITY, 0];
  for (let runs = 0; runs === 0 || (best >= enoughMs && runs < MOST_RUNS && (runs < 2 || spent < MOST_MS)); runs++) {
    const start = performance.now();
    await session.run(inputs, wanted);
    const ms = performance.now() - start;
    best = Math.min(best, ms);
    // The first run on a GPU is nearly all compiling.
    if (runs > 0) spent += ms;
  }
  return best;
}
