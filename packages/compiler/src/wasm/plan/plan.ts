import { failure } from '@inferloom/core';
import { mismatch } from '../../errors';
import { broadcasts, readsOf } from '../../program/kernels';
import type { Schedule } from '../../program/program';
import { type ExtentOf, isEmpty, isSameSize, resized, ruleOf, stretchesTo } from '../../program/sizes';
import type { Executable, Plan, Stage } from '../artifact';
import { NOWHERE, type Placed } from '../call';
import { RECIPE_BYTES } from '../input';
import { roundUp, type StoredMap, tensorPixelBytes } from '../layers';
import { CACHE_LINE, MAX_PAGES, PAGE_BYTES } from '../memory';
import { TRAITS } from '../traits';
import { MapArena } from './arena';
import { planChain } from './chain';
import { groupStages } from './grouping';
import { planLayer } from './layer';
import { TaskList } from './tasks';

/** The stages of one segment that a run needs. */
export interface Segment extends Pick<Schedule<StoredMap>, 'lastReaders'> {
  stages: Stage[];
  roots: StoredMap[];
  results: StoredMap[];
}

export interface InputForm {
  extentOf: ExtentOf;
  /** For each root. */
  arePixels: boolean[];
  /** See kernels/careful.ts. */
  isCareful: boolean;
}

/** Kernels check no bounds, so a layer as it was fused must read just what the layers before have written. */
function checkSizes({ layer }: Stage, extentOf: ExtentOf): void {
  const { size } = extentOf(layer.output);
  const { keepsOperands } = TRAITS[layer.kind];
  const maps = keepsOperands ? (layer.other ? [layer.other] : []) : readsOf(layer);
  const sizes = maps.map((map, index) =>
    index > 0 || keepsOperands ? extentOf(map).size : resized([extentOf(map).size], ruleOf(layer)),
  );
  if (!sizes.every((each) => (broadcasts(layer) ? stretchesTo : isSameSize)(each, size)))
    mismatch('a layer does not fit its operands');
}

function checkMemory(bytes: number): void {
  if (bytes > MAX_PAGES * PAGE_BYTES)
    throw failure('tensor-mismatch', 'An input of this size needs over 2 GB in this model.', 'Make it smaller.');
}

export function planRun(
  { free, slide }: Executable,
  { stages: given, roots, results, lastReaders }: Segment,
  { extentOf, arePixels, isCareful }: InputForm,
  threads: number,
): Plan {
  const places = new Map<StoredMap, Placed>();
  const stages = given.flatMap((stage) => {
    const extent = extentOf(stage.layer.output);
    if (isEmpty(extent)) {
      places.set(stage.layer.output, { ...NOWHERE, height: extent.size[0], width: extent.size[1] });
      return [];
    }
    const kernel = (arePixels[roots.indexOf(stage.layer.input)] && stage.pixels) || (isCareful && stage.careful);
    return kernel ? { ...stage, kernels: [kernel] } : stage;
  });
  for (const stage of stages) checkSizes(stage, extentOf);

  const arena = new MapArena(free);
  const inputs = roots.map((root, index) => {
    const { batch, size } = extentOf(root);
    const [height, width] = size;
    const image = height * width * 4 * (arePixels[index] ? 1 : root.channels);
    const at = arena.take(root, RECIPE_BYTES + batch * image);
    const row = width * (arePixels[index] ? 4 : tensorPixelBytes(root));
    places.set(root, { at: at + (arePixels[index] ? RECIPE_BYTES : 0), row, image, height, width });
    return at;
  });

  const tasks = new TaskList();
  for (const chain of groupStages(stages, results, extentOf, threads)) {
    const final = chain.at(-1) as Stage;
    const { output } = final.layer;
    const { batch, size } = extentOf(output);
    places.set(output, arena.place(output, size, batch));
    checkMemory(arena.end);
    const placeOf = (map: StoredMap): Placed => {
      const placed = places.get(map) as Placed;
      return extentOf(map).batch < batch ? { ...placed, image: 0 } : placed;
    };
    const work = { tasks, batch, threads, isCareful, placeOf };
    tasks.startPhase();
    if (chain.length > 1) planChain(chain, slide, (map) => extentOf(map).size, work);
    else planLayer(final, work);
    tasks.clearBorder(final, placeOf(output), batch);
    for (const { layer } of chain) {
      for (const map of readsOf(layer))
        if (layer.kind === 'import' || lastReaders.get(map) === layer) arena.release(map);
    }
  }

  const words = tasks.toWords();
  const scratchBytes = roundUp(tasks.scratchBytes, CACHE_LINE);
  const at = arena.end + threads * scratchBytes;
  const placed = results.map((map) => ({ ...(places.get(map) as Placed), batch: extentOf(map).batch }));
  // A result is read from its first pixel on, so its view ends a border past its place.
  const overhang = Math.max(0, ...results.map((map, index) => (map.border + 1) * (placed[index] as Placed).row));
  const end = at + words.byteLength + overhang;
  checkMemory(end);
  return {
    words,
    tasks: tasks.length,
    results: placed,
    at,
    scratch: arena.end,
    scratchBytes,
    inputs,
    mapBytes: arena.end - free,
    end,
  };
}
