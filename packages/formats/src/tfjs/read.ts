import { isRecord, type ModelFiles } from '@inferloom/core';
import { damaged, parseJson, type ReadModel } from '../format';
import { readShards } from './weights';

export async function readTfjs(files: ModelFiles): Promise<ReadModel> {
  const json = parseJson<Record<string, unknown>>(files.bytes, files.address);
  if (!isRecord(json.modelTopology))
    throw damaged(files, "is JSON, but neither a TensorFlow.js model.json nor face-api.js's weights manifest.");
  const { specs, shards } = await readShards(files, json.weightsManifest ?? []);
  // Old converters wrote no "format", but only a graph has nodes.
  const kind = 'node' in json.modelTopology ? 'graph' : 'layers';
  return { runnable: { format: 'tfjs', kind, json, weightSpecs: specs, weightData: shards } };
}
