import type { ModelFiles } from '@inferloom/core';
import type { ReadModel } from '../format';
import { readShards } from './weights';

export async function readTfjs(files: ModelFiles, json: Record<string, unknown>): Promise<ReadModel> {
  const { specs, shards } = await readShards(files, json.weightsManifest ?? []);
  // Old converters wrote no "format", but only a graph has nodes.
  const kind = 'node' in (json.modelTopology as object) ? 'graph' : 'layers';
  return { runnable: { format: 'tfjs', kind, json, weightSpecs: specs, weightData: shards } };
}
