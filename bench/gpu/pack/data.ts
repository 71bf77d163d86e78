// What the rows read. None of it is in the repository.
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import type { ModelConfig } from '../../../packages/core/src';
import { faces } from '../../../packages/faces/src/preset';
import { nodeStore } from '../../../packages/store/src/node/files';
import { ModelStore } from '../../../packages/store/src/store';
import { ROOT, SFACE, YUNET } from '../../../test/support/paths';
import { threeFaces } from '../../../test/support/pictures';
import { FRAME_FILES } from '../archive';

export type Files = Record<string, Uint8Array>;

export async function makeData(): Promise<Files> {
  const photo = await threeFaces();
  const frames = FRAME_FILES.map(async (file, index) => [
    file,
    await sharp(photo)
      .flop(index > 0)
      .ensureAlpha()
      .raw()
      .toBuffer(),
  ]);
  return Object.fromEntries(await Promise.all(frames));
}

/** The default models, from the hub or else from the evaluation data. Either must have the pinned hash. */
export async function fetchModels(): Promise<Files> {
  const store = new ModelStore(nodeStore, { cache: true });
  const fetchOne = async (pinned: ModelConfig, copy: string): Promise<Uint8Array> => {
    const request = { ...pinned, model: copy, base: pathToFileURL(ROOT).href };
    const opened = await store.open(request).catch(({ reason }) => {
      console.error(`${reason} Taking ${copy}.`);
      return store.open({ ...request, source: copy });
    });
    return opened.bytes;
  };
  const { detector, embedder } = faces().models as Record<'detector' | 'embedder', ModelConfig>;
  return { 'detector.onnx': await fetchOne(detector, YUNET), 'embedder.onnx': await fetchOne(embedder, SFACE) };
}
