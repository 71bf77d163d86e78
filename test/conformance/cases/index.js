import { earlyCases } from './early.js';
import { engineCases } from './engines.js';
import { faceCases } from './faces.js';
import { loadingCases } from './loading.js';
import { pictureCases } from './pictures.js';
import { storageCases } from './storage.js';
import { streamCases } from './streams.js';
import { traceCases } from './trace.js';
import { trackingCases } from './tracking.js';
import { workerCases } from './worker.js';

/** A case whose name starts with "heavy" runs real models on many photos, which a software GPU cannot. */
export const CASES = {
  ...engineCases,
  ...pictureCases,
  ...storageCases,
  ...faceCases,
  ...loadingCases,
  ...workerCases,
  ...streamCases,
  ...trackingCases,
  ...earlyCases,
  ...traceCases,
};

/** To keep the usual run short, what hardly depends on the backend runs in just some projects. `--all` adds the rest. */
export function isInQuickRun(name, project) {
  if (name in trackingCases) return project === 'node-cpu' && name.includes('P26');
  return name in engineCases || (project !== 'node-wasm' && !name.startsWith('heavy'));
}

const ASKS_NOTHING_OF_THE_ENGINE = { ...loadingCases, ...workerCases };
const ONLY_OUR_LOGIC = /a blank picture|twenty photos|a misspelt step|a trace up to/;

/** A runtime's second backend passes over what its first has shown, where the backend has no part in it. */
export function whyRepeated(name, project) {
  const isSecond = project === 'node-wasm' || project.endsWith('-webgpu');
  if (isSecond && name in ASKS_NOTHING_OF_THE_ENGINE)
    return "does not depend on the backend, and runs on this runtime's first";
  const isSlow = name in trackingCases && !name.includes('P26');
  if (isSlow && project !== 'node-cpu') return 'is slow, and asks nothing more of this runtime and backend than P26';
  if (ONLY_OUR_LOGIC.test(name) && project !== 'node-cpu' && project !== 'chromium-wasm')
    return 'asks nothing more of this runtime and backend than the other cases';
  return undefined;
}
