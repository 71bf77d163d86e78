import { allocate, type ModelNeeds, type Port, type Session, sizeOf, type Tensors } from '@inferloom/core';

/** For an image of free size: a camera's frame if the step feeds it whole, and else a classifier's crop. */
const [FRAME, CROP] = [
  [480, 640],
  [224, 224],
];
/** For any other free length. Most networks divide theirs by up to 32. */
const DEFAULT_LENGTH = 64;
/** WASM is optimised, and a GPU's shaders are compiled and captured, over the first few. */
const MAX_RUNS = 8;
/** After two runs, no further run starts once this time is spent. */
const MAX_MS = 600;

function sampleShape({ shape = [] }: Port, needs?: ModelNeeds): number[] {
  const isImage = shape.length === 4 && (shape[1] === 3 || shape[3] === 3);
  const sides = isImage ? [...((needs?.anySize ? FRAME : CROP) as number[])] : [];
  return shape.map((length, axis) => length ?? (axis === 0 ? 1 : (sides.shift() ?? DEFAULT_LENGTH)));
}

/** Made-up inputs, with one number everywhere. */
export function sampleInputs(ports: Port[], needs: ModelNeeds | undefined, value = 0): Tensors {
  const entries = ports.map((port) => {
    const [{ name, type }, shape] = [port, sampleShape(port, needs)];
    const data = type === 'string' ? Array(sizeOf(shape)) : (allocate(type, sizeOf(shape)) as unknown as unknown[]);
    return [
      name,
      { type, shape, data: data.fill(type === 'string' ? '' : type.endsWith('int64') ? BigInt(value) : value) },
    ];
  });
  return Object.fromEntries(entries);
}

/** The best time of a few runs on zeros. It stops at the first that is under `enoughMs`. */
export async function timeSession(session: Session, needs: ModelNeeds | undefined, enoughMs: number): Promise<number> {
  const inputs = sampleInputs(session.inputs, needs);
  const wanted = session.outputs.map(({ name }) => name);
  let [best, spent] = [Number.POSITIVE_INFINITY, 0];
  for (let runs = 0; runs === 0 || (best >= enoughMs && runs < MAX_RUNS && (runs < 2 || spent < MAX_MS)); runs++) {
    const start = performance.now();
    await session.run(inputs, wanted);
    const ms = performance.now() - start;
    best = Math.min(best, ms);
    // The first run on a GPU is nearly all compiling.
    if (runs > 0) spent += ms;
  }
  return best;
}
