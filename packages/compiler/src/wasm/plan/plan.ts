import { failure } from '@inferloom/core';
import { mismatch } from '../../errors';
import type { Size } from '../../program/buffers';
import { broadcasts, readsOf } from '../../program/kernels';
import type { Schedule } from '../../program/program';
import { isSameSize, resized, ruleOf, type SizeOf, sizesAt, stretchesTo } from '../../program/sizes';
import type { Executable, Stage } from '../artifact';
import type { Placed } from '../call';
import { RECIPE_BYTES } from '../input';
import { type ImportLayer, roundUp, type StoredMap, tensorPixelBytes } from '../layers';
import { CACHE_LINE, MAX_PAGES, PAGE_BYTES } from '../memory';
import { Arena } from './arena';
import { planChain } from './chain';
import { groupStages } from './grouping';
import { planLayer } from './layer';
import { TaskList } from './tasks';

/** A segment laid out for one batch and one size of input. It is plain data, so it can go to a helper. */
export interface Plan {
  batch: number;
  /** The tasks and their calls, which go at `at`. */
  words: Int32Array;
  tasks: number;
  at: number;
  /** Where the first thread's scratch memory starts, and how much each has. */
  scratch: number;
  scratchBytes: number;
  /** Where the tensor goes, or a recipe and pixels. */
  input: number;
  results: Placed[];
  /** The memory that its maps take, and all that it needs. */
  mapBytes: number;
  end: number;
}

/** The stages of one segment that a run needs, from its import on. */
export interface Segment extends Pick<Schedule<StoredMap>, 'lastReaders'> {
  stages: Stage[];
  results: StoredMap[];
}

export interface InputForm {
  size: Size;
  isPixels: boolean;
  /** See kernels/careful.ts. */
  isCareful: boolean;
}

/** Kernels check no bounds, so a layer as it was fused must read just what the layers before have written. */
function checkSizes({ layer }: Stage, sizeOf: SizeOf): void {
  const fits = broadcasts(layer) ? stretchesTo : isSameSize;
  const sizes = readsOf(layer).map(sizeOf);
  if (!sizes.with(0, resized(sizeOf(layer.input), ruleOf(layer))).every((size) => fits(size, sizeOf(layer.output))))
    mismatch('a layer does not fit its operands');
}

function checkMemory(bytes: number): void {
  if (bytes > MAX_PAGES * PAGE_BYTES)
    throw failure('tensor-mismatch', 'An input of this size needs over 2 GB in this model.', 'Make it smaller.');
}

export function planRun(
  { free, slide }: Executable,
  { stages: given, results, lastReaders }: Segment,
  { size, isPixels, isCareful }: InputForm,
  batch: number,
  threads: number,
): Plan {
  const stages = given.map((stage) => {
    const kernel = (isPixels && stage.pixels) || (isCareful && stage.careful);
    return kernel ? { ...stage, kernels: [kernel] } : stage;
  });
  const sizeOf = sizesAt(size);
  for (const stage of stages) checkSizes(stage, sizeOf);

  const arena = new Arena(free);
  const places = new Map<StoredMap, Placed>();
  const entry = stages[0]?.layer as ImportLayer;
  const source = entry.input;
  const [height, width] = size;
  const image = height * width * 4 * (isPixels ? 1 : source.channels);
  const input = arena.take(source, RECIPE_BYTES + batch * image);
  const row = width * (isPixels ? 4 : tensorPixelBytes(entry));
  places.set(source, { at: input + (isPixels ? RECIPE_BYTES : 0), row, image, height, width });

  const tasks = new TaskList();
  const work = { tasks, batch, threads, isCareful, placeOf: (map: StoredMap) => places.get(map) as Placed };
  for (const chain of groupStages(stages, results, sizeOf, batch, threads)) {
    const final = chain.at(-1) as Stage;
    const { output } = final.layer;
    places.set(output, arena.place(output, sizeOf(output), batch));
    checkMemory(arena.end);
    tasks.startPhase();
    if (chain.length > 1) planChain(chain, slide, sizeOf, work);
    else planLayer(final, work);
    tasks.clearBorder(final, work.placeOf(output), batch);
    for (const { layer } of chain) {
      for (const map of readsOf(layer)) if (map === source || lastReaders.get(map) === layer) arena.release(map);
    }
  }

  const words = tasks.toWords();
  const scratchBytes = roundUp(tasks.scratchBytes, CACHE_LINE);
  const at = arena.end + threads * scratchBytes;
  // A result is read from its first pixel on, so its view ends a border past its place.
  const overhang = Math.max(0, ...results.map((map) => (map.border + 1) * work.placeOf(map).row));
  const end = at + words.byteLength + overhang;
  checkMemory(end);
  const layout = { at, scratch: arena.end, scratchBytes, input, mapBytes: arena.end - free, end };
  return { batch, words, tasks: tasks.length, results: results.map(work.placeOf), ...layout };
}
