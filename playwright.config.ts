import './test/support/own-fixtures';
import { defineConfig, type Project } from '@playwright/test';
import { findChromium } from './scripts/chromium.js';
import { leftOutOf } from './test/support/left-out.js';
import { lacking } from './test/support/paths';

const inNode = (backend: string, ...more: string[]): Project => ({
  name: `node-${backend}`,
  metadata: { backend },
  testMatch: ['conformance/in-node.spec.ts', ...more],
  testIgnore: leftOutOf(`node-${backend}`),
});

const inChromium = (backend: string, args: string[], ...more: string[]): Project => ({
  name: `chromium-${backend}`,
  metadata: { backend },
  testMatch: ['conformance/in-page.spec.ts', 'browsers/lifetime.spec.ts', ...more],
  testIgnore: leftOutOf(`chromium-${backend}`),
  use: { launchOptions: { executablePath: findChromium(), args } },
});

const ON_WEBGPU = [
  'browsers/{demo-race,gallery,offload,resident,webgpu}.spec.ts',
  'chaos/{buffers,page}.spec.ts',
  'compiler/test/{cases,webgpu/chromium}.spec.ts',
  'oracles/{dl4j,openvino}/*.spec.ts',
];

const ON_WASM = [
  'browsers/{clusters,demo,demo-live,demo-search,demo-site,hosts,page,video}.spec.ts',
  'browsers/gallery-store.spec.ts',
  'browsers/*/*.spec.ts',
  'conformance/{pictures,released}/*.spec.ts',
  '{install,oracles}/**/*.spec.ts',
  'packages/**/{page,steps-page}.spec.ts',
];

const IN_EVERY_BROWSER = [
  'conformance/in-page.spec.ts',
  'browsers/{gallery,hosts,lifetime,offload,page,video}.spec.ts',
  'pictures/*.spec.ts',
];

/** Where the suite cannot run, its first test stays to say why. */
const inOtherBrowser = (browserName: 'firefox' | 'webkit'): Project => ({
  name: `${browserName}-wasm`,
  metadata: { backend: 'wasm' },
  testMatch: ['compiler/test/page.spec.ts', ...(lacking('slow', browserName) ? [] : IN_EVERY_BROWSER)],
  use: { browserName },
});

/** A project is a runtime and a backend. The conformance suite runs in each of them. */
export default defineConfig({
  globalSetup: './test/support/global-setup.ts',
  workers: 2,
  // These only end a hang. A software GPU on a busy machine takes 100 s for one face pipeline.
  timeout: 300_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  projects: [
    inChromium('webgpu', ['--enable-unsafe-webgpu'], ...ON_WEBGPU),
    inChromium('wasm', [], ...ON_WASM),
    inOtherBrowser('webkit'),
    inOtherBrowser('firefox'),
    // The shortest files come last, so that neither worker is left to finish a long one alone.
    inNode('cpu', 'faults/node/*.spec.ts', 'chaos/node.spec.ts'),
    inNode('wasm'),
    inNode('webgpu'),
  ],
});
