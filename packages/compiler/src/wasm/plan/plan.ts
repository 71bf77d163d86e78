import { failure } from '@inferloom/core';
import { mismatch } from '../../errors';
import {
  broadcasts,
  type FeatureMap,
  type ImportLayer,
  neededFor,
  readsOf,
  roundUp,
  type Size,
} from '../../program/program';
import { isSameSize, resizeOf, type SizeOf, sizesAt, stretchesTo } from '../../program/sizes';
import { MAX_PAGES, PAGE_BYTES } from '../assembler/module';
import type { Compiled, Stage } from '../emit/emit';
import { CACHE_LINE } from '../emit/link';
import { RECIPE_BYTES, tensorPixelBytes } from '../kernels/import';
import type { Placed } from '../kernels/kernel';
import { Arena } from './arena';
import { planChain } from './chain';
import { groupStages } from './grouping';
import { planLayer } from './layer';
import { TaskList } from './tasks';

/** A network laid out for one batch and one size of picture. It is plain data, so it can go to a helper. */
export interface Plan {
  batch: number;
  /** The tasks and their calls, which go at `at`. */
  words: Int32Array;
  tasks: number;
  at: number;
  /** Where the first thread's scratch memory starts, and how much each has. */
  scratch: number;
  scratchBytes: number;
  /** Where the caller's planes go, or a recipe and pixels. */
  input: number;
  results: Placed[];
  /** The memory that its maps take, and all that it needs. */
  mapBytes: number;
  end: number;
}

export interface Request {
  size: Size;
  isPictures: boolean;
  /** See kernels/careful.ts. */
  isCareful: boolean;
  /** Only the layers that these need are run. */
  results: FeatureMap[];
}

/** Kernels have no bounds of their own, so a layer as it was fused must read just what the layers before have written. */
function checkSizes({ layer }: Stage, sizeOf: SizeOf): void {
  const fits = broadcasts(layer) ? stretchesTo : isSameSize;
  const sizes = readsOf(layer).map(sizeOf);
  if (!sizes.with(0, resizeOf(layer)(sizeOf(layer.input))).every((size) => fits(size, sizeOf(layer.output))))
    mismatch('a layer does not fit its operands');
}

function checkMemory(bytes: number): void {
  if (bytes > MAX_PAGES * PAGE_BYTES)
    throw failure('tensor-mismatch', 'An input of this size needs over 2 GB in this model.', 'Make it smaller.');
}

export function planRun(
  compiled: Compiled,
  { size, isPictures, isCareful, results }: Request,
  batch: number,
  threads: number,
): Plan {
  const layers = neededFor(
    results,
    compiled.stages.map(({ layer }) => layer),
  );
  const stages = compiled.stages
    .filter(({ layer }) => layers.includes(layer))
    .map((stage) => {
      const kernel = (isPictures && stage.pixels) || (isCareful && stage.careful);
      return kernel ? { ...stage, kernels: [kernel] } : stage;
    });
  const sizeOf = sizesAt(size);
  for (const stage of stages) checkSizes(stage, sizeOf);

  const arena = new Arena(compiled.free);
  const places = new Map<FeatureMap, Placed>();
  const entry = compiled.stages[0]?.layer as ImportLayer;
  const source = entry.input;
  const [height, width] = size;
  const image = height * width * 4 * (isPictures ? 1 : source.channels);
  const input = arena.take(source, RECIPE_BYTES + batch * image);
  const row = width * (isPictures ? 4 : tensorPixelBytes(entry));
  places.set(source, { at: input + (isPictures ? RECIPE_BYTES : 0), row, image, height, width });

  const tasks = new TaskList();
  const work = { tasks, batch, threads, isCareful, placeOf: (map: FeatureMap) => places.get(map) as Placed };
  const lastReader = new Map(layers.flatMap((layer) => readsOf(layer).map((map) => [map, layer])));
  for (const chain of groupStages(stages, results, sizeOf, batch, threads)) {
    const final = chain.at(-1) as Stage;
    const { output } = final.layer;
    places.set(output, arena.place(output, sizeOf(output), batch));
    checkMemory(arena.end);
    tasks.startPhase();
    if (chain.length > 1) planChain(chain, compiled.slide, sizeOf, work);
    else planLayer(final, work);
    tasks.clearBorder(final, work.placeOf(output), batch);
    for (const { layer } of chain) {
      for (const map of readsOf(layer)) if (lastReader.get(map) === layer && !results.includes(map)) arena.release(map);
    }
  }

  const words = tasks.toWords();
  const scratchBytes = roundUp(tasks.scratchBytes, CACHE_LINE);
  const at = arena.end + threads * scratchBytes;
  // A result is read from its first pixel on, so its view ends a border past its place.
  const overhang = Math.max(0, ...results.map((map) => (map.border + 1) * work.placeOf(map).row));
  const end = at + words.byteLength + overhang;
  checkMemory(end);
  const layout = { at, scratch: arena.end, scratchBytes, input, mapBytes: arena.end - compiled.free, end };
  return { batch, words, tasks: tasks.length, results: results.map(work.placeOf), ...layout };
}
