// What `npm test` leaves to `npm test -- --all`, so as to end within five minutes on two cores.

export const LEFT_OUT = {
  vitest: [
    'test/{accuracy,faults}/**',
    'test/install/{docs,types}/**',
    'test/oracles/{detectors,openvino,spark,vision}/**',
    'test/oracles/architectures/published.test.ts',
    'test/conformance/offload/{outages,parts}.test.ts',
    '**/{cli,clients,commands,oracle}.test.ts',
    'packages/compiler/test/webgpu/dawn.test.ts',
    'packages/python/test/**',
    'packages/graph/test/quantise/**',
    'packages/compat/ovms/test/pipelines.test.ts',
    'apps/server/test/{deploy/**,load.test.ts}',
  ],
  'chromium-webgpu': ['*/*'],
  'node-webgpu': ['*/*'],
  'chromium-wasm': [
    '{download,dl4j,install,keras,openvino,pictures,pmml,react,tensorflow,video-files}/*',
    '{ovms,python}/test/*',
    'browsers/{hosts,lifetime,page,video}.spec.ts',
  ],
  'node-cpu': ['faults/*/*'],
};

/** A runner that is started by hand runs whatever it is given. */
export const leftOutOf = (runner) => (process.env.INFERLOOM_QUICK_TESTS ? (LEFT_OUT[runner] ?? []) : []);
