// What `npm test` leaves to `npm test -- --all`, so as to end within five minutes on two cores.

export const LEFT_OUT = {
  vitest: [
    'test/{accuracy,deploy,docs,fuzz,limits,openvino,oracles,python,quantise,spark,types}/**',
    'test/*/{cli,clients,commands,oracle}.test.ts',
    'test/offload/{outages,parts}.test.ts',
    'test/ovms/pipelines.test.ts',
    'test/server/load.test.ts',
  ],
  'chromium-webgpu': ['*/*'],
  'chromium-wasm': [
    '{cases,dl4j,download,install,keras,openvino,ovms,pictures,pmml,python,react,tensorflow}/*',
    'browser/{lifetime,page,video}.spec.ts',
  ],
  'node-cpu': ['{chaos,node}/*'],
};

/** A runner that is started by hand runs whatever it is given. */
export const leftOutOf = (runner) => (process.env.INFERLOOM_QUICK_TESTS ? (LEFT_OUT[runner] ?? []) : []);
