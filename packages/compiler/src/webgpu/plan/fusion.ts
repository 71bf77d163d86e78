// Decides which maps are never stored. Such a map is computed inside each kernel that reads it, which saves a dispatch
// and a trip through memory, but repeats the work for every read.

import { sizeOf } from '@inferloom/core';
import type { FeatureMap } from '../../program/buffers';
import { type Operation, readsOf } from '../../program/kernels';
import { sourcesOf, takesWholeQuads } from '../kernels/moves';
import { needsWorkgroup } from '../kernels/write';
import { type GpuLayer, quadsIn, quadsOf } from '../layers';

/** In reads of a quad: the repeated work that is allowed for each of a map's quads. It lets a 3×3 filter run twice. */
const MOST_WASTE = 15;
/** Drivers take long over long functions. */
const MOST_NESTED = 4;
/** A layer of this cost must be computed once for a workgroup, and not for each thread. */
const COSTLY = 5;
/** A workgroup goes through a convolution's inputs in turn, so with more than these it would wait on a costly one. */
const MOST_COSTLY_INPUTS = 128;
/** The quads of outputs for which a staged tile reads its inputs once. */
const TILE_QUADS = 16;

function operationCost(operation: Operation): number {
  if (operation.kind === 'fork') return operationsCost([...operation.left, ...operation.right]);
  return operation.kind === 'clip' ? 0.1 : operation.kind === 'curve' ? 2 : 1;
}
const operationsCost = (operations: Operation[]): number =>
  operations.reduce((sum, each) => sum + operationCost(each), 0);

/** How many quads of an operand it reads for each of its own. */
function quadsRead(layer: GpuLayer, operand: FeatureMap): number {
  const isMain = operand === layer.input || layer.rest?.includes(operand);
  const taps =
    'window' in layer ? (layer.window ? sizeOf(layer.window.size) : quadsOf(operand) / quadsOf(layer.output)) : 1;
  if (!isMain) return 1;
  switch (layer.kind) {
    case 'conv': {
      const [inputs, outputs] = [layer.input, layer.output].map(({ channels }) => quadsIn(channels / layer.groups));
      return (taps * (inputs as number) * Math.ceil((outputs as number) / TILE_QUADS)) / (outputs as number);
    }
    case 'copy': {
      const own = sourcesOf(layer).flatMap((map, at) => (map === operand ? layer.picks[at] : []));
      return ((takesWholeQuads(layer) ? 1 : 4) * own.length) / layer.output.channels;
    }
    case 'sequence':
      return ((layer.output.channels % 4 ? 4 : 1) * quadsOf(operand)) / quadsOf(layer.output);
    case 'normalise':
      return needsWorkgroup(layer) ? 3 : 1 + 2 * layer.length;
    case 'resize':
      return layer.sampling === 'linear' ? 4 : 1;
    case 'range':
      return quadsOf(operand) / quadsOf(layer.output);
    default:
      return taps;
  }
}

/** What computing one of its quads costs beyond reading a stored one. */
function costOf(layer: GpuLayer): number {
  const reads = sourcesOf(layer).reduce((sum, map) => sum + quadsRead(layer, map), 0);
  const own = { import: 2, depthwise: reads / 2, product: Infinity }[layer.kind as string] ?? 0.3;
  return Math.max(0, reads - 1) + own + operationsCost(layer.epilogue);
}

export interface Fusion {
  /** The layers that are computed where they are read, by their outputs. */
  fused: Map<FeatureMap, GpuLayer>;
  isCostly(map: FeatureMap): boolean;
}

export function fuseInto(layers: GpuLayer[], results: FeatureMap[]): Fusion {
  const fused = new Map<FeatureMap, GpuLayer>();
  /** For each map: how many of its quads are read in all, how deep in a kernel, and the most that its layer may cost. */
  const uses = new Map(results.map((map) => [map, { reads: 0, depth: 0, mostCost: 0 }]));
  for (const layer of layers.toReversed()) {
    const { reads = 0, depth = 0, mostCost = 0 } = uses.get(layer.output) ?? {};
    const [cost, quads] = [costOf(layer), quadsOf(layer.output)];
    const isFused =
      !needsWorkgroup(layer) && cost < mostCost && depth <= MOST_NESTED && (reads / quads - 1) * cost <= MOST_WASTE;
    if (isFused) fused.set(layer.output, layer);

    // Few threads go through a global pool's input too.
    const isDeep = layer.kind === 'conv' ? layer.input.channels > MOST_COSTLY_INPUTS : needsWorkgroup(layer);
    for (const map of new Set(readsOf(layer))) {
      // Products of maps read their operands by token.
      const allowed = 'heads' in layer ? 0 : isDeep && map === layer.input ? COSTLY : isFused ? mostCost : Infinity;
      const before = uses.get(map) ?? { reads: 0, depth: 0, mostCost: Infinity };
      uses.set(map, {
        reads: before.reads + (isFused ? reads : quads) * quadsRead(layer, map),
        depth: Math.max(before.depth, isFused ? depth + 1 : 1),
        mostCost: Math.min(before.mostCost, allowed),
      });
    }
  }
  function isCostly(map: FeatureMap): boolean {
    const layer = fused.get(map);
    return layer !== undefined && (costOf(layer) >= COSTLY || readsOf(layer).some(isCostly));
  }
  return { fused, isCostly };
}
