import { defaultExclude, defineConfig } from 'vitest/config';
import { leftOutOf } from './test/support/left-out.js';

export default defineConfig({
  test: {
    include: ['{packages,apps}/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: [...defaultExclude, ...leftOutOf('vitest')],
    env: { ORT_DISABLE_TELEMETRY: '1' },
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
