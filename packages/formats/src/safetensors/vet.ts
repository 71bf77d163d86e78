import type { ModelFiles } from '@inferloom/core';

/** A checkpoint's config names its architecture, so one that is not read is refused before its weights are fetched. */
export async function vetCheckpoint(files: Omit<ModelFiles, 'bytes'>): Promise<void> {
  if (files.name?.endsWith('.safetensors')) await (await import('../architectures/resnet/read')).readCheckpoint(files);
}
