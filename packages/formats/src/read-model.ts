import type { ModelFiles, ModelNeeds } from '@inferloom/core';
import { damaged, parseJson, type ReadModel } from './format';
import type { WeightGroup } from './tfjs/weights';

/** Tells the format from the content. Each reader is loaded only when a file needs it. */
export async function readModel(files: ModelFiles, needs: ModelNeeds): Promise<ReadModel> {
  const { bytes } = files;
  // safetensors opens with the length of its JSON header, as 64 bits.
  if (bytes[8] === 0x7b && bytes.subarray(4, 8).every((byte) => byte === 0)) {
    return (await import('./resnet/read')).readResNet(files);
  }
  if (!/^\s*[[{]/.test(new TextDecoder().decode(bytes.subarray(0, 64)))) {
    return (await import('./onnx/read')).readOnnx(files, needs);
  }
  const json = parseJson<Record<string, unknown> | WeightGroup[]>(bytes, files.address);
  if (Array.isArray(json)) return (await import('./face-api/read')).readRecogniser(files, json);
  if (json.modelTopology) return (await import('./tfjs/read')).readTfjs(files, json);
  throw damaged(files, "is JSON, but neither a TensorFlow.js model.json nor face-api.js's weights manifest.");
}
