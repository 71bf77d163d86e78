// Cuts one layer into tasks.

import { perAxis } from '../../program/buffers';
import { readsOf } from '../../program/kernels';
import { cut, type Span } from '../../run/spans';
import type { Stage } from '../artifact';
import { IN_SCRATCH, type Linked } from '../call';
import {
  BLOCK,
  type ConvLayer,
  elementBytes,
  MOST_RANGES,
  MOST_TILES,
  MOST_TOGETHER,
  positionsOf,
  roundUp,
  type SequenceLayer,
  type StoredMap,
  scratchStep,
  tilesAlong,
} from '../layers';
import { CACHE_LINE } from '../memory';
import { planHeads } from './heads';
import type { PlanContext } from './tasks';

/** Multiply-adds that make a task worth its start. */
const LEAST_COST = 200_000;
/** More tasks than this for each thread would not make them finish any closer together. */
const MOST_TASKS = 8;
/** What a task goes over again and again should stay in the second-level cache. */
const CACHED_BYTES = 200_000;

/** In whole cache lines, so that two threads never write to the same one. */
const cutBlocks = (map: StoredMap, parts: number): Span[] =>
  cut(map.lanes / BLOCK, parts, CACHE_LINE / (BLOCK * elementBytes(map)));

/** How many tasks a stage is worth, for so many pixels of output. */
function tasksFor({ cost }: Stage, pixels: number, threads: number): number {
  return threads > 1 ? Math.min(roundUp(Math.ceil((cost * pixels) / LEAST_COST), threads), MOST_TASKS * threads) : 1;
}

export function planLayer(stage: Stage, work: PlanContext): void {
  const { layer } = stage;
  if (layer.kind === 'conv' && layer.winograd) planWinograd(stage, layer, work);
  else if (layer.kind === 'attention' || layer.kind === 'product') planHeads(stage, layer, work);
  else if (layer.kind === 'quantise') planQuantise(stage, work);
  else if (layer.kind === 'sequence') planSequence(stage, layer, work);
  else planShares(stage, work);
}

/** How many of the pixels go in tiles of one fewer, so that no tile has an empty place if that can be. */
const narrowPixels = (pixels: number, tile: number): number =>
  Math.min(pixels, (roundUp(pixels, tile) - pixels) * (tile - 1));

function planShares(stage: Stage, { tasks, batch, threads, placeOf }: PlanContext): void {
  const { layer, weightBytes, tilePixels } = stage;
  const { height, width } = placeOf(layer.output);
  const wanted = tasksFor(stage, batch * height * width, threads);

  // Threads share out whichever is larger, the weights or the input, so that it is fetched just once.
  const inputBytes = batch * placeOf(layer.input).image;
  const cachedGroups = Math.max(1, Math.ceil(weightBytes / CACHED_BYTES));
  const isWeightBound = weightBytes > Math.max(inputBytes, CACHED_BYTES / 2);
  const groups = cutBlocks(
    layer.output,
    isWeightBound ? roundUp(Math.max(cachedGroups, wanted), threads) : cachedGroups,
  );
  const cachedParts = groups.length > 1 && !isWeightBound ? Math.ceil(inputBytes / (2 * CACHED_BYTES)) : 1;
  const parts = Math.max(Math.ceil(wanted / groups.length), cachedParts);
  for (const share of cut(batch * height * (tilePixels ? width : 1), parts, tilePixels)) {
    for (const blocks of groups) {
      tasks.startTask(stage.scratchBytes);
      const [first, last] = share;
      const middle = stage.narrow && tilePixels ? last - narrowPixels(last - first, tilePixels) : last;
      if (first < middle) tasks.callStage(stage, [first, middle], placeOf, blocks);
      if (middle < last)
        tasks.callStage({ ...stage, kernels: [stage.narrow as Linked] }, [middle, last], placeOf, blocks);
    }
  }
}

/** The border too must wait for the grid, since it holds the grid's zero. */
function planQuantise(stage: Stage, { tasks, batch, threads, placeOf }: PlanContext): void {
  const { layer, kernels } = stage;
  const { height, width } = placeOf(layer.output);
  const shares = cut(batch * height, Math.min(tasksFor(stage, batch * height * width, threads), MOST_RANGES));
  for (const kernel of kernels) {
    for (const [slot, share] of shares.entries()) {
      tasks.startTask();
      tasks.call(kernel, share, placeOf(layer.input), placeOf(layer.output), undefined, [slot, shares.length]);
    }
    tasks.startPhase();
  }
}

function planSequence(stage: Stage, layer: SequenceLayer, { tasks, batch, threads, placeOf }: PlanContext): void {
  const output = placeOf(layer.output);
  let { at } = output;
  for (const [index, part] of readsOf(layer).map(placeOf).entries()) {
    const { height, width } = part;
    const tokens = height * width * (layer.counts[index] as number);
    if (tokens === 0) continue;
    for (const share of cut(batch * height, tasksFor(stage, batch * tokens, threads))) {
      tasks.startTask();
      tasks.call(stage.kernels[index] as Linked, share, part, { ...output, at, height });
    }
    at += tokens * output.row;
  }
}

function planWinograd(
  { kernels }: Stage,
  layer: ConvLayer,
  { tasks, batch, threads, isCareful, placeOf }: PlanContext,
): void {
  const [transformInput, multiply, transformOutput] = kernels as [Linked, Linked, Linked];
  const [input, output, other] = [placeOf(layer.input), placeOf(layer.output), layer.other && placeOf(layer.other)];
  const tile = isCareful ? 1 : (layer.winograd as number);
  const [height, width] = perAxis((axis) =>
    tilesAlong(axis ? output.width : output.height, tile, layer.window.dilation[axis]),
  );
  const grid = { row: tile, image: 0, height, width };
  const bytesOf = (lanes: number): number => positionsOf(layer) * scratchStep(lanes);
  const transformed = { ...grid, at: IN_SCRATCH };
  const products = { ...grid, at: IN_SCRATCH + bytesOf(layer.input.lanes) };

  // With too few tiles to go round, threads share out the weights, and each transforms the same tiles.
  const tiles = batch * grid.height * grid.width;
  const needed = Math.ceil(tiles / MOST_TILES);
  // Where tiles are many, shares of whole groups leave no product half empty.
  const unit = needed > 3 ? MOST_TOGETHER : 1;
  const shares = cut(tiles, needed < threads ? needed : roundUp(needed, threads), unit);
  for (const share of shares) {
    for (const blocks of cutBlocks(layer.output, needed < threads ? threads : 1)) {
      tasks.startTask(bytesOf(layer.input.lanes) + bytesOf(layer.output.lanes));
      tasks.call(transformInput, share, input, transformed);
      tasks.call(multiply, share, transformed, products, products, blocks);
      tasks.call(transformOutput, share, products, output, other, blocks);
    }
  }
}
