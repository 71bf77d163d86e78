import type { PlannedModel } from '@inferloom/core';
import { sha256 } from '@inferloom/store/hash';
import type { StoreHost } from '@inferloom/store/host';
import { fileNameOf, isHubName, isRemote, resolveAddress } from '@inferloom/store/source';

/** What the server reveals of a model's source: never a whole path or URL. */
export interface SourceInfo {
  /** The end of the address. */
  file: string;
  /** If reading it is a download, the SHA-256 of its address. */
  origin?: string;
  /** The settings that change which model is read from the file. */
  reading: object;
}

export const readingOf = ({ graph, embed, normaliser = 'apply' }: PlannedModel): object => ({
  graph,
  embed,
  normaliser: normaliser === 'apply' ? normaliser : 'skip',
});

/** A model's address for messages, and the description of it that a server sends. Nothing is read. */
export async function sourceOf(
  model: PlannedModel,
  base: string,
  host: StoreHost,
): Promise<{ address: string; info: SourceInfo }> {
  const [{ source }, reading] = [model, readingOf(model)];
  if (typeof source !== 'string') return { address: 'the data given', info: { file: 'the data given', reading } };
  const url = isHubName(source) ? undefined : resolveAddress(source, base, host);
  const whole = url?.href ?? source;
  const origin = isRemote(whole) ? await sha256(new TextEncoder().encode(whole)) : undefined;
  return { address: url ? host.show(url) : source, info: { file: url ? fileNameOf(url) : source, origin, reading } };
}
