import { fileURLToPath } from 'node:url';
import { workerData } from 'node:worker_threads';
import { type AnyStep, failure, reasonOf } from '@inferloom/core';
import { builtInPacks } from '@inferloom/packs/index';
import type { ConfigPlatform } from '@inferloom/runtime/service/platform';
import { nodeStore } from '@inferloom/store/node/files';
import { guardWith } from './gate';
import { servedSteps } from './own-steps';
import { countChild, ending } from './worker/ending';

async function loadSteps(modules: URL[]): Promise<AnyStep[]> {
  if (modules.length === 0) return [];
  const { createJiti } = await import('jiti');
  // The alias lets a module beside a config import from an inferloom that is installed elsewhere.
  const own = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
  const alias = {
    'inferloom/worker': own('./worker.js'),
    'inferloom/draw': own('../web/draw.js'),
    'inferloom/faces': own('../web/faces.js'),
    'inferloom/liveness': own('../web/liveness.js'),
    'inferloom/train': own('./train.js'),
    'inferloom/video': own('./video.js'),
    'inferloom/search': own('../web/search.js'),
    'inferloom/text': own('../web/text.js'),
    'inferloom/vision': own('../web/vision.js'),
    inferloom: own('./index.js'),
  };
  const jiti = createJiti(import.meta.url, { fsCache: false, alias });
  for (const module of modules) {
    const name = nodeStore.show(module);
    if (module.protocol !== 'file:') {
      throw failure(
        'invalid-config',
        `The module ${name} is not a local file.`,
        'Code is never downloaded: give its path.',
      );
    }
    try {
      await jiti.import(fileURLToPath(module));
    } catch (thrown) {
      const reason = `The module ${name} did not load: ${reasonOf(reasonOf(thrown).split('\nRequire stack')[0])}`;
      throw failure('invalid-config', reason, 'Correct its path or its code.', thrown);
    }
    if (servedSteps().length === 0) {
      throw failure(
        'invalid-config',
        `The module ${name} serves no steps.`,
        'End it with serveSteps([…]), from "inferloom/worker".',
      );
    }
  }
  return servedSteps();
}

export const configPlatform: ConfigPlatform = {
  store: nodeStore,
  backends: ['cpu', 'wasm', 'webgpu', 'cuda', 'tensorrt', 'dml', 'coreml'],
  loadSteps,
  packs: builtInPacks({
    startPython: async (...request) =>
      (await import('@inferloom/python/node/pool')).pythonStarter({ ending: ending.signal, countChild })(...request),
    async *readVideo(path) {
      yield* (await import('@inferloom/vision/node/video/read')).readVideo(path);
    },
    // Steps run only in a worker thread, which has a gate.
    paint: (image, drawing) =>
      guardWith(workerData.gate)(async () =>
        (await import('@inferloom/vision/node/paint')).paintWithSharp(image, drawing),
      ),
  }),
};
