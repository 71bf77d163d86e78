// Reads a segment's results back, all at once. Of a detector's, only the pixels that pass its filter come.

import type { RowFilter } from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import { readPassingRows } from '@inferloom/gpu/filter-rows';
import type { View } from '@inferloom/graph/tensor/view';
import type { FeatureMap } from '../../program/buffers';
import type { Program } from '../../program/program';
import { isSameSize } from '../../program/sizes';
import { isChannels } from '../../program/views';
import { pixelsIn, quadsIn } from '../layers';
import { bytesOf, type Plan, type Shapes } from '../plan/plan';

/** A row filter in terms of maps. */
export interface MapFilter {
  maps: FeatureMap[];
  factors: FeatureMap[];
  least: number;
}

/** The map of each output that has a row for each pixel of it, and is the only tensor made of it. */
export function mapsByRows({ kernels, tensors }: Program): Map<string, FeatureMap> {
  const exports = kernels.flatMap((kernel) => (kernel.kind === 'export' && !kernel.isShapeOnly ? [kernel] : []));
  const entries = [...tensors].flatMap(([name, tensor]): [string, FeatureMap][] => {
    const own = exports.find(({ output }) => output === tensor);
    if (!own || exports.some((other) => other !== own && other.input === own.input)) return [];
    const rows = own.view.axes.slice(0, -1).flat();
    const isInOrder = rows.every((factor, at) => !isChannels(factor) && factor > ((rows[at - 1] as number) ?? -1));
    const isRead = kernels.some((kernel) => kernel.kind === 'reference' && kernel.inputs.includes(tensor));
    return isInOrder && !isRead && own.view.axes.at(-1)?.every(isChannels) ? [[name, own.input]] : [];
  });
  return new Map(entries);
}

/** The filters that can be applied to a segment's results. The outputs of any other come back whole. */
export function mapFilters(
  filters: RowFilter[],
  byRows: Map<string, FeatureMap>,
  results: FeatureMap[],
  { extentOf }: Pick<Shapes, 'extentOf'>,
): MapFilter[] {
  return filters
    .map(({ outputs, factors, least }) => {
      const [maps, scores] = [outputs, factors].map((names) => names.map((name) => byRows.get(name) as FeatureMap));
      return { maps, factors: scores, least } as MapFilter;
    })
    .filter(({ maps, factors }) => {
      const isAlike = (map: FeatureMap, [first = map] = maps): boolean =>
        extentOf(map).batch === extentOf(first).batch && isSameSize(extentOf(map).size, extentOf(first).size);
      const areOwn = maps.every((map) => results.includes(map));
      return (
        areOwn && maps.every((map) => isAlike(map)) && factors.every((map) => maps.includes(map) && map.channels === 1)
      );
    });
}

export async function readResults(
  context: GpuContext,
  buffer: GPUBuffer,
  { addresses }: Plan,
  shapes: Shapes,
  results: FeatureMap[],
  filters: MapFilter[],
): Promise<View[]> {
  const lanesOf = ({ channels }: FeatureMap): number => 4 * quadsIn(channels);
  const floats = new Map<FeatureMap, Float32Array>();
  const whole = results.filter((map) => !filters.some(({ maps }) => maps.includes(map)));
  await Promise.all([
    ...filters.map(async ({ maps, factors, least }) => {
      const parts = maps.map((map) => ({
        offset: (addresses.get(map) as number) / 4,
        width: lanesOf(map),
        isFactor: factors.includes(map),
      }));
      const found = await readPassingRows(
        context,
        buffer,
        parts,
        pixelsIn(shapes.extentOf(maps[0] as FeatureMap)),
        least,
      );
      for (const [index, map] of maps.entries()) floats.set(map, found[index] as Float32Array);
    }),
    ...whole.map(async (map) =>
      floats.set(map, new Float32Array(await context.read(buffer, bytesOf(map, shapes), addresses.get(map)))),
    ),
  ]);
  return results.map((map) => {
    const [{ batch, size }, lanes] = [shapes.extentOf(map), lanesOf(map)];
    const strides = [size[0] * size[1] * lanes, 1, size[1] * lanes, lanes];
    return { shape: [batch, map.channels, ...size], strides, data: floats.get(map) as Float32Array };
  });
}
