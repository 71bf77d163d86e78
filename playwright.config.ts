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
  testMatch: ['conformance/in-page.spec.ts', 'browser/lifetime.spec.ts', ...more],
  testIgnore: leftOutOf(`chromium-${backend}`),
  use: { launchOptions: { executablePath: findChromium(), args } },
});

const IN_EVERY_BROWSER = [
  'conformance/in-page.spec.ts',
  /browser\/(gallery|lifetime|offload|page|video)\.spec/,
  'cases/hosts.spec.ts',
  'pictures/*.spec.ts',
];

/** Where the suite cannot run, its first test stays to say why. */
const inOtherBrowser = (browserName: 'firefox' | 'webkit'): Project => ({
  name: `${browserName}-wasm`,
  metadata: { backend: 'wasm' },
  testMatch: ['compiler/page.spec.ts', ...(lacking('slow', browserName) ? [] : IN_EVERY_BROWSER)],
  use: { browserName },
  // JavaScriptCore has crashed, rarely, in a worker while ONNX Runtime had threads, and a film may never end.
  retries: browserName === 'webkit' ? 2 : 0,
});

/** A project is a runtime and a backend. The conformance suite runs in each of them. */
export default defineConfig({
  testDir: 'test',
  globalSetup: './test/support/global-setup.ts',
  workers: 2,
  // These only end a hang. A software GPU on a busy machine takes 100 s for one face pipeline.
  timeout: 300_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  projects: [
    inChromium(
      'webgpu',
      ['--enable-unsafe-webgpu'],
      'browser/webgpu.spec.ts',
      'browser/resident.spec.ts',
      'browser/gallery.spec.ts',
      'browser/offload.spec.ts',
      'chaos/page.spec.ts',
      'chaos/buffers.spec.ts',
      'compiler/cases.spec.ts',
      'dl4j/*.spec.ts',
      'openvino/*.spec.ts',
    ),
    inChromium(
      'wasm',
      [],
      'browser/page.spec.ts',
      'browser/video.spec.ts',
      'compiler/page.spec.ts',
      'cases/*.spec.ts',
      'browser/demo*.spec.ts',
      'download/*.spec.ts',
      'install/*.spec.ts',
      'konduit/steps-page.spec.ts',
      'ovms/page.spec.ts',
      'pmml/*.spec.ts',
      'pictures/*.spec.ts',
      'python/page.spec.ts',
      'steps/page.spec.ts',
      'react/*.spec.ts',
      'tensorflow/*.spec.ts',
      'dl4j/*.spec.ts',
      'metadata/*.spec.ts',
      'keras/*.spec.ts',
      'examples/*.spec.ts',
      'openvino/*.spec.ts',
    ),
    inNode('cpu', 'node/*.spec.ts', 'chaos/node.spec.ts'),
    inNode('wasm'),
    inOtherBrowser('firefox'),
    inOtherBrowser('webkit'),
  ],
});
