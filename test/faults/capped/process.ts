// Runs our code in a child process, so that a hang or a huge allocation fails one test and not the machine.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'tsdown';
import { afterAll } from 'vitest';
import { ROOT } from '../../support/paths';

/** The environment of a Node process that dies when it holds more than this. */
export const cappedAt = (mb: number) => ({
  CAPPED_MB: String(mb),
  NODE_OPTIONS: `--max-old-space-size=${Math.round(mb * 0.75)} --require "${join(import.meta.dirname, 'watchdog.cjs')}"`,
});

/** What came of a call: a value, our own error, or a fault. */
export interface Outcome {
  value?;
  error?: { code: string; message: string };
  fault?: string;
}

/** Bundles calls.ts, for this test file. A bundle starts in a fraction of the time that its sources take. */
export async function cappedProcesses() {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const outDir = mkdtempSync(join(ROOT, '.cache/capped-'));
  afterAll(() => rmSync(outDir, { recursive: true }));
  await build({
    config: false,
    entry: { child: join(import.meta.dirname, 'child.ts') },
    tsconfig: join(ROOT, 'tsconfig.base.json'),
    deps: { neverBundle: /^(?!@inferloom\/)[@a-z]/ },
    ...{ outDir, platform: 'node', dts: false, logLevel: 'error' },
  });
  return (mb: number, seconds: number) => cappedProcess(join(outDir, 'child.mjs'), mb, seconds);
}

/** After a death, the next call starts another process. */
function cappedProcess(script: string, mb: number, seconds: number) {
  let running: ReturnType<typeof start> | undefined;

  function start() {
    const env = { ...process.env, ...cappedAt(mb) };
    const child = fork(script, { env, execArgv: [], serialization: 'advanced', stdio: [0, 'ignore', 'pipe', 'ipc'] });
    const state = { child, stderr: '', closed: once(child, 'close'), ready: once(child, 'message') };
    child.stderr.on('data', (text) => (state.stderr += text));
    return state;
  }

  async function call(name: string, ...args): Promise<Outcome> {
    running ??= start();
    const state = running;
    const { child, closed, ready } = state;
    let isLate = false;
    await Promise.race([ready, closed]);
    const timer = setTimeout(() => (isLate = child.kill('SIGKILL')), seconds * 1000);
    const outcome = await new Promise<Outcome>((resolve) => {
      const died = () => resolve(undefined);
      child.once('close', died).once('message', (message) => child.off('close', died) && resolve(message as Outcome));
      child.send({ name, args }, (failed) => failed && died());
    });
    clearTimeout(timer);
    if (outcome) return outcome;
    running = undefined;
    const cause = /^(Resident memory|FATAL ERROR).*/m.exec(state.stderr)?.[0] ?? state.stderr.slice(-2000);
    return { fault: isLate ? `No answer in ${seconds} s.` : `The process died. ${cause}` };
  }

  async function stop() {
    running?.child.kill('SIGKILL');
    await running?.closed;
  }
  return { call, stop };
}
