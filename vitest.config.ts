import { defaultExclude, defineConfig } from 'vitest/config';
import { alias } from './scripts/aliases.js';
import { leftOutOf } from './test/support/left-out.js';
import { LongestFirst } from './test/support/longest-first.ts';

export default defineConfig({
  resolve: { alias },
  test: {
    include: ['{packages,apps,bench,test}/**/*.test.ts'],
    exclude: [...defaultExclude, ...leftOutOf('vitest')],
    setupFiles: ['test/support/optimise-later.ts'],
    env: {
      ORT_DISABLE_TELEMETRY: '1',
      // Files run at once, and the oracles' spare threads would spin on another's core.
      OMP_NUM_THREADS: '1',
      OPENBLAS_NUM_THREADS: '1',
      TF_NUM_INTEROP_THREADS: '1',
      TF_NUM_INTRAOP_THREADS: '1',
    },
    // One more than two cores, since many tests wait on a timer, a download or another process.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    // These only end a hang, so they leave room for a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
