// Orders the kernels so that layers run in as few segments as they can. A segment is a run of layers with no reference
// operator between them, and its maps do not outlive it.

import { type Buffer, type FeatureMap, NO_PADS, type TensorBuffer } from '../program/buffers';
import { exportedBy, isLayer, type Kernel, type Layer, operandsOf, readsOf } from '../program/kernels';
import { BATCH, HEIGHT, WIDTH } from '../program/views';

/** `layers` and `others` are each in an order that can run. It changes the layers that read from an earlier segment. */
export function inSegments(layers: Layer[], others: Kernel[]): Kernel[] {
  const writers = new Map([...layers, ...others].map((kernel): [Buffer, Kernel] => [kernel.output, kernel]));
  const levels = new Map<Buffer, number>();
  /** How many segments must end before the buffer can be written. */
  function levelOf(buffer: Buffer): number {
    const writer = writers.get(buffer);
    if (writer && !levels.has(buffer)) {
      const waits = writer.kind === 'export' && !writer.isShapeOnly;
      levels.set(buffer, Math.max(0, ...operandsOf(writer).map(levelOf)) + (waits ? 1 : 0));
    }
    return levels.get(buffer) ?? 0;
  }
  for (const buffer of writers.keys()) levelOf(buffer);

  // A layer that only other layers read joins the first of them.
  const [results, firstReads] = [new Set(exportedBy(others)), new Map<FeatureMap, number>()];
  for (const layer of layers.toReversed()) {
    const level = results.has(layer.output) ? levelOf(layer.output) : (firstReads.get(layer.output) as number);
    levels.set(layer.output, level);
    for (const map of readsOf(layer)) firstReads.set(map, Math.min(level, firstReads.get(map) ?? level));
  }

  const [exports, ordered]: [Kernel[], Layer[]] = [[], []];
  const carried = new Map<FeatureMap, FeatureMap[]>();
  /** The map, by way of a tensor if an earlier segment wrote it. */
  function within(level: number, map: FeatureMap): FeatureMap {
    if (map.tensor || levelOf(map) === level) return map;
    const copies = carried.get(map) ?? [];
    carried.set(map, copies);
    if (copies[level]) return copies[level];
    const tensor: TensorBuffer = { layout: 'row-major' };
    const axes = ([BATCH, HEIGHT, WIDTH, { length: map.channels, stride: 1 }] as const).map((factor) => [factor]);
    const input = { ...map, tensor, origin: undefined };
    const output: FeatureMap = {
      ...map,
      origin: { maps: [input], rule: { kind: 'repeat', factor: [1, 1], pads: NO_PADS } },
    };
    exports.push({ kind: 'export', input: map, view: { axes, offset: 0 }, output: tensor });
    ordered.push({ kind: 'import', input, output, epilogue: [] });
    levels.set(tensor, levelOf(map) + 1).set(output, level);
    copies[level] = output;
    return output;
  }
  for (const layer of layers) {
    const here = (map: FeatureMap): FeatureMap => within(levelOf(layer.output), map);
    Object.assign(layer, {
      input: here(layer.input),
      other: layer.other && here(layer.other),
      rest: layer.rest?.map(here),
    });
    ordered.push(layer);
  }

  const rankOf = (kernel: Kernel): number => 2 * levelOf(kernel.output) + (isLayer(kernel) ? 1 : 0);
  return [...exports, ...others, ...ordered].sort((a, b) => rankOf(a) - rankOf(b));
}
