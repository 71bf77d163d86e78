import type { FilePart } from '@inferloom/core';
import type { DownloadOptions } from './download';
import type { Allocate } from './host';
import type { FileCopy } from './snapshot';

const MAX_PART_BYTES = 2 ** 31 - 1;

type Download = (options: DownloadOptions) => Promise<{ version?: string }>;

/**
 * Downloads a part of a file whose content is fixed, each range straight into its place. It gives nothing if the whole
 * file is needed, as when the server sends no ranges.
 */
export async function downloadPart(
  part: FilePart,
  download: Download,
  options: DownloadOptions,
  allocate: Allocate = (length) => new Uint8Array(length),
): Promise<FileCopy | undefined> {
  let version: string | undefined;
  async function fill(
    into: Uint8Array,
    start: number,
    onProgress?: DownloadOptions['onProgress'],
  ): Promise<Uint8Array> {
    const range = { start, length: into.length };
    ({ version } = await download({ ...options, isFixed: true, range, allocate: () => into, onProgress }));
    return into;
  }
  // Any other fault comes again, and is reported, when the whole file is asked for.
  const layout = await part.layOut((start, length) => fill(new Uint8Array(length), start)).catch(() => undefined);
  const total = layout?.ranges.reduce((sum, { length }) => sum + length, layout.head.length) ?? 0;
  if (!layout || total > MAX_PART_BYTES) return undefined;

  const bytes = allocate(total);
  bytes.set(layout.head);
  let at = layout.head.length;
  for (const { start, length } of layout.ranges) {
    await fill(bytes.subarray(at, at + length), start, (loaded) => options.onProgress?.(at + loaded, total));
    at += length;
  }
  return { bytes, version, isCached: false };
}
