import type { FilePart, ModelFiles, ReadOptions } from '@inferloom/core';

/**
 * A checkpoint's config names its architecture, so one that is not read is refused before its weights are fetched.
 * It gives the part of the file that is needed, if that is not all of it.
 */
export async function vetCheckpoint(
  files: Omit<ModelFiles, 'bytes'>,
  embed?: ReadOptions['embed'],
): Promise<FilePart | undefined> {
  if (!/\.safetensors(\.index\.json)?$/.test(files.name ?? '')) return undefined;
  return (await import('../architectures/read')).neededPart(files, embed);
}
