import { earlyCases } from './early.js';
import { engineCases } from './engines.js';
import { faceCases } from './faces.js';
import { loadingCases } from './loading.js';
import { pictureCases } from './pictures.js';
import { streamCases } from './streams.js';
import { trackingCases } from './tracking.js';
import { workerCases } from './worker.js';

/** A case whose name starts with "heavy" runs real models on many photos, which a software GPU cannot. */
export const CASES = {
  ...engineCases,
  ...pictureCases,
  ...faceCases,
  ...loadingCases,
  ...workerCases,
  ...streamCases,
  ...trackingCases,
  ...earlyCases,
};

/** To keep the usual run short, what hardly depends on the backend runs in just some projects. `--all` runs it in each. */
export function isInQuickRun(name, project) {
  if (name in trackingCases) return project === 'node-cpu' && name.includes('P26');
  return name in engineCases || (project !== 'node-wasm' && !name.startsWith('heavy'));
}
