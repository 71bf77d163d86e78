import { failure, quoted } from '@inferloom/core';

export const SAVED_MODEL = 'saved_model.pb';
/** A folder's main file is the first of these that it has. For a folder that cannot be listed, it is the first. */
export const MAIN_FILES = ['model.safetensors', 'model.onnx', 'model.json', SAVED_MODEL] as const;
/** Where a repository keeps the ONNX export of its own weights. */
export const EXPORTS = ['model.onnx', 'onnx/model.onnx'];
const SHARD_INDEX = 'model.safetensors.index.json';

/** Chooses a folder's main file. On the hub, `names` includes the files of its subfolders. */
export function chooseMain(names: string[], folder: string, code: 'file-error' | 'download-failed'): string {
  const onnx = onnxAmong(names);
  const models = onnx.length > 0 ? onnx : names.filter((name) => name.endsWith('.tflite'));
  const main = [...MAIN_FILES, ...EXPORTS, SHARD_INDEX].find((name) => names.includes(name));
  if (main ?? models.length === 1) return main ?? (models[0] as string);
  if (models.length > 1) throw failure(code, `${folder} has several models: ${quoted(models)}.`, 'Name one of them.');
  const isPyTorch = names.some((name) => /^pytorch_model.*\.bin$|\.pth?$/.test(name));
  throw failure(
    code,
    `${folder} has none of ${MAIN_FILES.join(', ')}.`,
    isPyTorch ? "PyTorch's own files are not read: export the model to ONNX." : "Name the model's file.",
  );
}

export const onnxAmong = (names: string[]): string[] => names.filter((name) => name.endsWith('.onnx'));

/** Repositories keep ONNX exports in onnx/, and their configs and tokenisers in the parent folder. This gives that path. */
export function besideExport(path: string): string | undefined {
  const inParent = path.replace(/\/onnx(\/(\d\w*\/)?(\w+\.json|vocab\.txt|merges\.txt))$/, '$1');
  return inParent === path ? undefined : inParent;
}

export function refuseShard(name: string, address: string): void {
  if (/-\d+-of-\d+\.safetensors$/.test(name))
    throw failure(
      'invalid-config',
      `${address} is one shard of a checkpoint.`,
      `Name its folder, or its ${SHARD_INDEX}.`,
    );
}
