// What the rows read. None of it is in the repository.
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import type { ModelConfig } from '../../../packages/core/src';
import { faces } from '../../../packages/faces/src/preset';
import { nodeStore } from '../../../packages/store/src/node/files';
import { ModelStore } from '../../../packages/store/src/store';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { ROOT, SFACE, YUNET } from '../../../test/support/paths';
import { threeFaces } from '../../../test/support/pictures';
import { seeded, uniform } from '../../../test/support/random';
import { FRAME_FILES } from '../archive';

export type Files = Record<string, Uint8Array>;

/** So small that its time is that of the trip to the GPU and back. */
function tinyModel(): Uint8Array {
  const [graph, random] = [new GraphBuilder(), seeded(1)];
  let x = graph.input('x', [1, 3, 16, 16]);
  for (const channels of [3, 8]) {
    const filters = { shape: [8, channels, 3, 3], data: uniform(random, 8 * channels * 9, -0.2, 0.2) };
    x = graph.op('Relu', [graph.conv(x, filters, undefined, { pad: 1 })]);
  }
  graph.output('y', x, [1, 8, 16, 16]);
  return graph.finish().bytes;
}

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
  return { 'tiny.onnx': tinyModel(), ...Object.fromEntries(await Promise.all(frames)) };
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
  return { 'yunet.onnx': await fetchOne(detector, YUNET), 'sface.onnx': await fetchOne(embedder, SFACE) };
}
