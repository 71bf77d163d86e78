import { failure } from '@inferloom/core';
import { alignUp, type Compiled, type Linked } from './compile';
import type { Step } from './job';
import { type Placed, pixelBytes, toArguments } from './kernels/kernel';
import { type FeatureMap, isOnePixel, outputSize, type Size } from './network';

/** A network laid out for one batch and one size of picture. */
export interface Schedule {
  steps: Step[];
  /** Where the caller's planes or pixels go, and where each map is. */
  input: number;
  maps: Map<FeatureMap, Placed>;
  /** The memory that it needs. */
  end: number;
}

/** Multiply-adds a task: long enough to hide its start, and short enough that threads finish together. */
const TASK_COST = 600_000;
/** The weights that a task goes over again and again should stay in the second-level cache. */
const TASK_WEIGHT_BYTES = 96_000;
/** With fewer tiles than this in a task, fetching its weights would take longer than using them. */
const LEAST_TILES = 4;

/** Gives out memory, lowest address first, so that a map takes the place of one that is still in cache. */
class Arena {
  readonly #taken = new Map<FeatureMap, { start: number; end: number }>();
  readonly #start: number;
  end: number;

  constructor(start: number) {
    this.#start = start;
    this.end = start;
  }

  take(map: FeatureMap, bytes: number): number {
    let start = this.#start;
    for (const other of [...this.#taken.values()].sort((a, b) => a.start - b.start)) {
      if (start + bytes <= other.start) break;
      start = other.end;
    }
    this.#taken.set(map, { start, end: start + alignUp(bytes) });
    this.end = Math.max(this.end, start + alignUp(bytes));
    return start;
  }

  release(map: FeatureMap): void {
    this.#taken.delete(map);
  }
}

export function schedule(
  { stages, pixels, outputs, free }: Compiled,
  batch: number,
  [height, width]: Size,
  isPictures: boolean,
): Schedule {
  const arena = new Arena(free);
  const maps = new Map<FeatureMap, Placed>();
  const lastReader = new Map(
    stages.flatMap(
      ({ layer }) =>
        [
          [layer.input, layer],
          [layer.other, layer],
        ] as const,
    ),
  );
  for (const { map } of outputs.values()) lastReader.delete(map);
  const mismatch = (what: string) =>
    failure(
      'tensor-mismatch',
      `With a picture of ${width}×${height}, ${what}.`,
      'Give the model a size that it was made for, or leave it to ONNX Runtime with "compile: false".',
    );

  const source = stages[0]?.layer.input as FeatureMap;
  const image = height * width * (isPictures ? 4 : pixelBytes(source));
  const at = arena.take(source, batch * image);
  maps.set(source, { at, row: width * 4, image, height, width });

  const steps: Step[] = [];
  let tasks = 0;
  for (const { layer, kernel, border } of stages) {
    const input = maps.get(layer.input) as Placed;
    const size = outputSize(layer, [input.height, input.width]);
    if (Math.min(...size) < 1) throw mismatch('a layer has no output');
    const output = place(layer.output, size, batch, arena);
    const other = layer.other ? (maps.get(layer.other) as Placed) : output;
    if (layer.other && !isOnePixel(layer.other) && String([other.height, other.width]) !== String(size)) {
      throw mismatch('two branches of the model differ in size');
    }
    maps.set(layer.output, output);

    const after = tasks;
    const main = isPictures && layer.kind === 'import' ? pixels : kernel;
    for (const each of border ? [main, border] : [main]) {
      const shares = divide(each, batch, output);
      const parameters = [each.data, ...[input, other, output].flatMap(toArguments)];
      tasks += Math.ceil(shares.items / shares.itemsPerTask) * Math.ceil(shares.blocks / shares.blocksPerTask);
      steps.push({ kernel: each.index, ...shares, parameters, after, end: tasks });
    }
    for (const map of [layer.input, layer.other]) if (map && lastReader.get(map) === layer) arena.release(map);
  }
  return { steps, input: at, maps, end: arena.end };
}

function place(map: FeatureMap, [height, width]: Size, batch: number, arena: Arena): Placed {
  const row = (width + 2 * map.border) * pixelBytes(map);
  const image = (height + 2 * map.border) * row;
  return { at: arena.take(map, batch * image) + map.border * (row + pixelBytes(map)), row, image, height, width };
}

function divide(
  { cost, tiling }: Linked,
  batch: number,
  { height, width }: Placed,
): Pick<Step, 'items' | 'itemsPerTask' | 'blocks' | 'blocksPerTask'> {
  if (!tiling)
    return { items: batch * height, itemsPerTask: Math.ceil(TASK_COST / (cost * width)), blocks: 1, blocksPerTask: 1 };
  const { pixels, blocks, blockBytes } = tiling;
  const items = batch * height * width;
  const blocksPerTask = Math.ceil(blocks / Math.ceil((blocks * blockBytes) / TASK_WEIGHT_BYTES));
  const tiles = Math.max(LEAST_TILES, Math.ceil(TASK_COST / ((cost * pixels * blocksPerTask) / blocks)));
  return { items, itemsPerTask: tiles * pixels, blocks, blocksPerTask };
}
