import type { PlannedModel } from '@inferloom/core';
import { sha256 } from '@inferloom/store/hash';
import type { StoreHost } from '@inferloom/store/host';
import { fileNameOf, isHubName, isRemote, resolveAddress } from '@inferloom/store/source';

/** What the server tells of a model's source. Its paths and URLs stay its own. */
export interface ToldSource {
  /** The end of the address. */
  file: string;
  /** If reading it is a download, the SHA-256 of its address. */
  origin?: string;
  /** The settings that make one file another model. */
  reading: object;
}

export const readingOf = ({ graph, normaliser = 'apply' }: PlannedModel): object => ({
  graph,
  normaliser: normaliser === 'apply' ? normaliser : 'skip',
});

/** Where a model is, as people are shown it and as a server tells it. Nothing is read. */
export async function sourceOf(
  model: PlannedModel,
  base: string,
  host: StoreHost,
): Promise<{ address: string; told: ToldSource }> {
  const [{ source }, reading] = [model, readingOf(model)];
  if (typeof source !== 'string') return { address: 'the data given', told: { file: 'the data given', reading } };
  const url = isHubName(source) ? undefined : resolveAddress(source, base, host);
  const whole = url?.href ?? source;
  const origin = isRemote(whole) ? await sha256(new TextEncoder().encode(whole)) : undefined;
  return { address: url ? host.show(url) : source, told: { file: url ? fileNameOf(url) : source, origin, reading } };
}
