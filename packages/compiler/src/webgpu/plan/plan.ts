// For one set of shapes: places the maps and the inputs, and fills in each dispatch's parameters. It touches no device.

import type { FeatureMap } from '../../program/buffers';
import { Arena } from '../../run/arena';
import type { Segment } from '../../run/steps';
import { functionsOf } from '../kernels/shader';
import type { Layout } from '../kernels/writer';
import { pixelsIn, quadsIn } from '../layers';
import { type Dispatch, parametersIn } from './dispatches';

/** In bytes. Every adapter binds at multiples of it, and it keeps maps on whole lines of the cache. */
const ALIGNMENT = 256;
/** What every adapter allows along one axis. */
const MOST_ACROSS = 65_535;
const PAST_THE_END = 2 ** 31 - 1;

export type Shapes = Pick<Layout, 'extentOf' | 'recipeOf'>;

export interface Plan {
  /** In bytes: where each map lies in `maps` and each root in `inputs`, and the sizes of both. */
  addresses: Map<FeatureMap, number>;
  mapBytes: number;
  inputBytes: number;
  /** What goes to `inputs` besides the roots. */
  tables: [address: number, numbers: Float32Array][];
  parameters: Int32Array;
  /** For each dispatch: where its parameters start, and its workgroups along two axes. */
  launches: { offsets: Uint32Array; across: number; down: number }[];
}

export const bytesOf = (map: FeatureMap, { extentOf, recipeOf }: Shapes): number =>
  4 * pixelsIn(extentOf(map)) * (recipeOf(map) ? 1 : map.tensor ? map.channels : 4 * quadsIn(map.channels));

function placeMaps(
  dispatches: Dispatch[],
  results: FeatureMap[],
  shapes: Shapes,
  addresses: Plan['addresses'],
): number {
  // The first quad is for kernels to report in.
  const arena = new Arena<FeatureMap>(ALIGNMENT, ALIGNMENT);
  const lastReads = new Map(
    dispatches.flatMap((each) => each.kernels.flatMap(({ reads }) => [...reads].map((map) => [map, each] as const))),
  );
  for (const dispatch of dispatches) {
    for (const { layer } of dispatch.kernels)
      addresses.set(layer.output, arena.take(layer.output, bytesOf(layer.output, shapes)));
    for (const map of dispatch.kernels.flatMap(({ reads }) => [...reads]))
      if (lastReads.get(map) === dispatch && !results.includes(map)) arena.release(map);
  }
  return arena.end;
}

export function planRun(dispatches: Dispatch[], { roots, results }: Segment, shapes: Shapes): Plan {
  const inputs = new Arena<object>(0, ALIGNMENT);
  const addresses = new Map(roots.map((root) => [root, inputs.take(root, bytesOf(root, shapes))]));
  const mapBytes = placeMaps(dispatches, results, shapes, addresses);
  const tables: Plan['tables'] = [];
  const layout: Layout = {
    ...shapes,
    addressOf: (map) => (addresses.get(map) as number) / (map.tensor ? 4 : 16),
    addTable(numbers) {
      const address = inputs.take(numbers, numbers.byteLength);
      tables.push([address, numbers]);
      return address / 4;
    },
  };

  const blocks = new Arena<Dispatch>(0, ALIGNMENT);
  const starts = dispatches.map((dispatch) => blocks.take(dispatch, 16 * parametersIn(dispatch.kernels)));
  const parameters = new Int32Array(blocks.end / 4);
  const launches = dispatches.map(({ kernels }, index) => {
    const [start, functions] = [starts[index] as number, functionsOf(kernels)];
    const write = (row: number, values: ArrayLike<number>): void => parameters.set(values, start / 4 + 4 * row);
    let [workgroups, row] = [0, kernels.length + 1];
    for (const [at, kernel] of kernels.entries()) {
      const end = workgroups + kernel.workgroups(layout);
      write(at, [workgroups, end, row, functions.indexOf(kernel.code)]);
      for (const parameter of kernel.parameters) write(row++, parameter(layout));
      workgroups = end;
    }
    write(kernels.length, [workgroups, PAST_THE_END, 0, -1]);
    const down = Math.ceil(workgroups / MOST_ACROSS);
    return { offsets: Uint32Array.of(start), across: Math.ceil(workgroups / down) || 0, down };
  });
  return { addresses, mapBytes, inputBytes: inputs.end, tables, parameters, launches };
}
