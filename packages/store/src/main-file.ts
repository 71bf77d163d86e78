import { failure, quoted } from '@inferloom/core';

export const SAVED_MODEL = 'saved_model.pb';
/** A folder's main file is the first of these that it has. For a folder that cannot be listed, it is the first. */
export const MAIN_FILES = ['model.safetensors', 'model.onnx', 'model.json', SAVED_MODEL] as const;

/** Chooses a folder's main file. On the hub, `names` includes the files of its subfolders. */
export function chooseMain(names: string[], folder: string, code: 'file-error' | 'download-failed'): string {
  const onnx = onnxAmong(names);
  const models = onnx.length > 0 ? onnx : names.filter((name) => name.endsWith('.tflite'));
  const main = [...MAIN_FILES, 'onnx/model.onnx'].find((name) => names.includes(name));
  if (main ?? models.length === 1) return main ?? (models[0] as string);
  if (models.length > 1) throw failure(code, `${folder} has several models: ${quoted(models)}.`, 'Name one of them.');
  if (names.includes('model.safetensors.index.json')) throw sharded(folder);
  const isPyTorch = names.some((name) => /^pytorch_model.*\.bin$|\.pth?$/.test(name));
  throw failure(
    code,
    `${folder} has none of ${MAIN_FILES.join(', ')}.`,
    isPyTorch ? "PyTorch's own files are not read: export the model to ONNX." : "Name the model's file.",
  );
}

export const onnxAmong = (names: string[]): string[] => names.filter((name) => name.endsWith('.onnx'));

export const isShard = (name: string): boolean => /-\d+-of-\d+\.safetensors$|\.safetensors\.index\.json$/.test(name);

export function sharded(address: string): Error {
  return failure(
    'unsupported-model',
    `${address} holds a checkpoint in shards, and those are not read.`,
    'Export the model to ONNX and name that file. A ResNet may instead be saved as one file, with a larger "max_shard_size".',
  );
}
