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

/** The build defines it: see scripts/build-hash.ts. */
declare const INFERLOOM_BUILD: string | undefined;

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
    build: typeof INFERLOOM_BUILD === 'string' ? INFERLOOM_BUILD : undefined,
    decodeImage,
    recycle,
    nextTask,
    openGpu: async (sessions) => (await import('./gpu')).openGpu(sessions),
    findFatal,
  };
}
