import type { AnyStep } from '@inferloom/core';
import type * as Yaml from '@inferloom/core/config/parse';
import type { Platform } from '@inferloom/runtime/service/platform';
import { publicAddress } from '@inferloom/store/download';
import { cacheApi } from './cache';
import { decodeImage } from './decode';
import { webCandidates } from './engines';
import { importAsset } from './import-asset';

export function webPlatform(steps: AnyStep[]): Platform {
  return {
    backends: ['webgpu', 'wasm'],
    store: {
      resolve: (reference, base) => new URL(reference, base),
      show: publicAddress,
      cache: cacheApi,
      hub: { endpoint: 'https://huggingface.co' },
    },
    async parseConfig(text, file) {
      const yaml = await importAsset<typeof Yaml>(new URL('../assets/yaml.js', import.meta.url));
      return yaml.parseConfig(text, file);
    },
    loadSteps: async () => steps,
    candidates: webCandidates(),
    decodeImage,
    nextTask: taskQueue(),
  };
}

/** Timers are clamped to 4 ms, and throttled in hidden tabs. A message is neither. */
function taskQueue(): () => Promise<void> {
  const { port1, port2 } = new MessageChannel();
  const waiting: (() => void)[] = [];
  port1.onmessage = () => waiting.shift()?.();
  return () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      port2.postMessage(undefined);
    });
}
