import type { AnyStep } from '@inferloom/core';
import { builtInPacks } from '@inferloom/packs/index';
import type { Platform } from '@inferloom/runtime/service/platform';
import { publicAddress } from '@inferloom/store/download';
import { nextTask } from '../next-task';
import { cacheApi } from './cache';
import { recycle } from './copy-pixels';
import { decodeImage } from './decode';
import { webCandidates } from './engines';
import { findFatal } from './fatal-error';

export function webPlatform(steps: AnyStep[]): Platform {
  return {
    backends: ['webgpu', 'wasm'],
    packs: builtInPacks(),
    store: {
      resolve: (reference, base) => new URL(reference, base),
      show: publicAddress,
      cache: cacheApi,
      hub: { endpoint: 'https://huggingface.co' },
    },
    loadSteps: async () => steps,
    candidates: webCandidates(),
    decodeImage,
    recycle,
    nextTask,
    openGpu: async (sessions) => (await import('./gpu')).openGpu(sessions),
    findFatal,
  };
}
