// The worker of one row, in a visitor's browser.
import { createPipeline } from 'inferloom';
import type { Image, ModelConfig } from '../../../packages/core/src';
import { faces } from '../../../packages/faces/src/preset';
import { publicAddress } from '../../../packages/store/src/download';
import { ModelStore } from '../../../packages/store/src/store';
import { cacheApi } from '../../../packages/web/src/worker/cache';
import { seeded, uniform } from '../../../test/support/random';
import { answerTo, type Request } from '../answer';
import { MODEL_WORK } from '../model-rows';
import type { Host } from '../work';

export interface Message {
  request: Request;
  /** The page's address, and the mirror that its settings name. */
  base: string;
  mirror?: string;
}

const [WIDTH, HEIGHT] = [640, 480];

function noise(seed: number): Image {
  const data = new Uint8ClampedArray(uniform(seeded(seed), 4 * WIDTH * HEIGHT, 0, 255));
  return { width: WIDTH, height: HEIGHT, data: data.map((byte, index) => (index % 4 < 3 ? byte : 255)) };
}

function hostFor({ base, mirror }: Message): Host {
  const resolve = (reference: string, from: string): URL => new URL(reference, from);
  const platform = { resolve, show: publicAddress, cache: cacheApi, hub: { endpoint: 'https://huggingface.co' } };
  const store = new ModelStore(platform, { cache: true, mirror: mirror && resolve(mirror, base).href });
  return {
    createPipeline: createPipeline as Host['createPipeline'],
    importOrt: (provider) => (provider === 'wasm' ? import('onnxruntime-web/wasm') : import('onnxruntime-web/webgpu')),
    readModel: async (model) => (await store.open({ ...(faces().models[model] as ModelConfig), model, base })).bytes,
    requestAdapter: async () =>
      (await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' })) as GPUAdapter,
  };
}

// ONNX Runtime's threads may start from this script too.
if (!self.name.startsWith('em-pthread')) {
  self.onmessage = async ({ data }: MessageEvent<Message>) =>
    self.postMessage(await answerTo(data.request, MODEL_WORK, hostFor(data), [noise(1), noise(2)]));
}
