// What `npm test` leaves to `npm test -- --all`, so as to end within five minutes on two cores.

export const LEFT_OUT = {
  vitest: [
    'test/{accuracy,deploy,limits,spark}/**',
    'test/*/{clients,oracle}.test.ts',
    'test/{gallery,ovms}/cli.test.ts',
    'test/oracles/resnets.test.ts',
    'test/server/load.test.ts',
  ],
  'chromium-webgpu': ['{chaos,conformance,dl4j,openvino}/*', 'browser/{lifetime,offload,resident}.spec.ts'],
  'chromium-wasm': [
    '{cases,dl4j,keras,openvino,ovms,pictures,pmml,react,tensorflow}/*',
    'browser/{lifetime,video}.spec.ts',
  ],
  'node-cpu': ['chaos/*'],
};

/** A runner that is started by hand runs whatever it is given. */
export const leftOutOf = (runner) => (process.env.INFERLOOM_QUICK_TESTS ? (LEFT_OUT[runner] ?? []) : []);
