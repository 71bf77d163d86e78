// A program and an artifact are plain data, and an artifact loads without the compiler.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { build } from 'tsdown';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT } from '../../../test/support/paths';
import { schedule } from '../src/schedule/schedule';
import { wasmBackend } from '../src/wasm/backend';
import { threadPools } from '../src/wasm/run/pool';
import { randomNetwork } from './random-float';
import { randomQuantised } from './random-int8';
import { randomMixed } from './random-mixed';
import { seeds, TARGETS } from './support';

const NETWORKS = seeds(3, 4).flatMap((seed) => [randomNetwork(seed), randomQuantised(seed, 64), randomMixed(seed)]);
const folder = mkdtempSync(join(tmpdir(), 'inferloom-'));
const imported = [];

function backendFor(target, threads = 1) {
  const startPool = threadPools({ threads, startHelper: () => ({ postMessage() {} }) });
  return wasmBackend({ target, threads, startPool, copyCost: 0 });
}
const argumentsOf = ({ program, x, others }) => [{ x, ...others }, program.outputs.map(({ name }) => name)];

// Bundles the loader, and records each file that it imports, whether or not any of that file's code is kept.
beforeAll(async () => {
  const run = join(ROOT, 'packages/compiler/src/wasm/run');
  await build({
    config: false,
    entry: { load: join(run, 'load.ts'), pool: join(run, 'pool.ts') },
    tsconfig: join(ROOT, 'tsconfig.base.json'),
    outDir: folder,
    dts: false,
    fixedExtension: true,
    logLevel: 'silent',
    deps: { alwaysBundle: [/./], onlyBundle: false },
    plugins: [
      { name: 'record', moduleParsed: ({ id }) => void imported.push(relative(ROOT, id).replaceAll('\\', '/')) },
    ],
  });
}, 120_000);
afterAll(() => rmSync(folder, { recursive: true }));

test('the loader imports nothing that schedules, writes code or reads a model', () => {
  const own = imported.filter((path) => path.startsWith('packages/'));
  expect(own).toContain('packages/compiler/src/wasm/plan/plan.ts');
  const allowed = [
    /^packages\/core\//,
    /^packages\/graph\/src\/(ops\/|tensor\/|(constants|element-types|errors)\.ts)/,
    /^packages\/compiler\/src\/(errors\.ts|(program|run)\/|wasm\/(run\/|plan\/|(artifact|call|input|layers|memory|traits)\.ts))/,
  ];
  expect(own.filter((path) => !allowed.some((pattern) => pattern.test(path)))).toEqual([]);
});

const IN_CHILD = `
  import { readFileSync } from 'node:fs';
  import { deserialize, serialize } from 'node:v8';
  import { load } from './load.mjs';
  import { threadPools } from './pool.mjs';
  const results = [];
  for (const [artifact, run] of deserialize(readFileSync(0)))
    results.push(await (await load(artifact, threadPools({ threads: 1 }))).run(...run));
  process.stdout.write(serialize(results));
`;

test('a stored artifact gives the same bits in a process that has only the loader', { timeout: 120_000 }, async () => {
  const [stored, expected] = [[], []];
  for (const [index, network] of NETWORKS.entries()) {
    // Plain SIMD needs no flag in the child. Every other artifact has a shared memory.
    const emitted = await backendFor(TARGETS.plain, 1 + (index % 2)).emit(await schedule(network.program));
    expected.push(await (await emitted.load()).run(...argumentsOf(network)));
    stored.push([emitted.toArtifact(), argumentsOf(network)]);
  }
  const options = { cwd: folder, input: serialize(stored), maxBuffer: 2 ** 28 };
  const found = execFileSync(process.execPath, ['--input-type=module', '--eval', IN_CHILD], options);
  expect(deserialize(found)).toEqual(expected);
});

test('a program survives a structured clone, and emitting does not change it', async () => {
  for (const network of NETWORKS) {
    const backend = backendFor(TARGETS.relaxed);
    const program = await schedule(network.program);
    const [copy, before] = [structuredClone(program), serialize(program)];
    const [original, cloned] = [await backend.emit(program), await backend.emit(copy)];
    expect(serialize(program).equals(before)).toBe(true);
    const loaded = await backend.load(structuredClone(cloned.toArtifact()));
    expect(await loaded.run(...argumentsOf(network))).toEqual(
      await (await original.load()).run(...argumentsOf(network)),
    );
  }
});
