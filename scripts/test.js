// Sets up, runs Vitest and Playwright, and ends on one line that counts both. --all adds the slow suites.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { LEFT_OUT } from '../test/support/left-out.js';
import { root, setUp } from './set-up.js';
import { summarise } from './summary.js';

process.chdir(root);
setUp();
const { findChromium } = await import('./chromium.js');

const REPORTS = '.cache/reports';
const PLAYWRIGHT = 'node_modules/@playwright/test/cli.js';
const isQuick = !process.argv.includes('--all') && process.env.INFERLOOM_ALL_TESTS !== '1';
const env = {
  ...process.env,
  ORT_DISABLE_TELEMETRY: '1',
  PLAYWRIGHT_JSON_OUTPUT_FILE: `${REPORTS}/playwright.json`,
  [isQuick ? 'INFERLOOM_QUICK_TESTS' : 'INFERLOOM_ALL_TESTS']: '1',
};
const succeeds = (command, ...args) => spawnSync(command, args, { stdio: 'inherit', env }).status === 0;
const node = (...args) => succeeds(process.execPath, ...args);

function installChromium() {
  console.error('Installing Chromium…');
  const isRoot = process.getuid?.() === 0;
  if (isRoot && succeeds('apt-get', 'update', '-qq') && succeeds('apt-get', 'install', '-y', '-qq', 'chromium')) return;
  if (node(PLAYWRIGHT, 'install', 'chromium', '--no-shell')) return;
  console.error('The browser tests need Chromium or Chrome. Install one, or set CHROMIUM to its path.');
  process.exit(1);
}

function readReport(name) {
  try {
    return JSON.parse(readFileSync(`${REPORTS}/${name}.json`, 'utf8'));
  } catch {
    return {};
  }
}

if (!findChromium()) installChromium();
rmSync(REPORTS, { recursive: true, force: true });
mkdirSync(REPORTS, { recursive: true });
const runOf = (name, ...args) => ({ hasSucceeded: node(...args), report: readReport(name) });
const { text, failed } = summarise({
  vitest: runOf(
    'vitest',
    'node_modules/vitest/vitest.mjs',
    'run',
    '--reporter=verbose',
    '--reporter=json',
    `--outputFile.json=${REPORTS}/vitest.json`,
  ),
  playwright: runOf('playwright', PLAYWRIGHT, 'test', '--reporter=list,json'),
});

for (const [runner, files] of Object.entries(isQuick ? LEFT_OUT : {}))
  console.log(`left out: [${runner}] ${files.join(' ')}: are slow: run them with "npm test -- --all"`);
console.log(text);
process.exitCode = failed > 0 ? 1 : 0;
