import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { needs, ROOT } from '../../../test/support/paths';
import { pythonStarter } from '../src/node/pool';
import { pythonStep } from '../src/step';
import { configOf, create, expectEnded, folder, isAlive, write } from './support';

const obedient = (options = {}) =>
  configOf({
    setup: 'import ctypes, json, os, subprocess, time',
    code: 'exec(task); pid = os.getpid()',
    inputs: { task: 'string' },
    outputs: { pid: 'integer' },
    ...options,
  });

/** PyDLL keeps the interpreter's lock, so no Python thread or signal handler can end this. */
const HANG = 'ctypes.PyDLL(None).sleep(600)';

/** A task that starts a child, notes the processes in a file and hangs; and a wait for that note. */
function hangWithChild(name) {
  const note = join(folder, name);
  const task = [
    'pids = [os.getppid(), os.getpid(), subprocess.Popen(["sleep", "600"]).pid]',
    `with open(${JSON.stringify(`${note}.part`)}, "w") as file: json.dump(pids, file)`,
    `os.rename(file.name, ${JSON.stringify(note)})`,
    HANG,
  ].join('\n');
  const started = async () => {
    await expect.poll(() => existsSync(note), { timeout: 40_000 }).toBe(true);
    const pids = JSON.parse(readFileSync(note, 'utf8'));
    expect(pids.map(isAlive)).toEqual([true, true, true]);
    return pids;
  };
  return { task, started };
}

/** A task that notes its guard process in a new folder, and ends once that holds two files. */
function rendezvous() {
  const place = mkdtempSync(join(folder, 'rendezvous-'));
  const task = [
    `open(os.path.join(${JSON.stringify(place)}, str(os.getppid())), "w").close()`,
    `while len(os.listdir(${JSON.stringify(place)})) < 2: time.sleep(0.005)`,
  ].join('\n');
  return { task, arrived: () => readdirSync(place), release: () => writeFileSync(join(place, 'go'), '') };
}

/** Unlike `isAlive`, this holds until the parent has collected the process, and so knows that it has ended. */
function exists(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The step's processes in this thread, so that a test can move their clock. A busy machine would outlast their timers. */
async function poolOf(options = {}) {
  const never = new AbortController().signal;
  const start = pythonStarter({ ending: never, countChild() {} });
  const settings = pythonStep().options.parse(obedient(options).steps.script.with);
  const pool = await start(settings, pathToFileURL(`${folder}/`).href, never);
  onTestFinished(() => {
    vi.useRealTimers();
    return pool.dispose();
  });
  return (task, signal = never) => pool.run({ task }, signal);
}
const stopClock = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });

async function expectOneFailure(runs, reason) {
  const [before, failed, ...after] = await Promise.allSettled(runs);
  expect(failed.reason).toMatchObject({ code: 'step-failed', reason: expect.stringContaining(reason) });
  expect(after[0].value.pid).not.toBe(before.value.pid);
  expect(after[1].value).toEqual(after[0].value);
  await expectEnded([before.value.pid]);
}

test.for([
  ['a crash', 'os.kill(os.getpid(), 9)', 'was ended by SIGKILL'],
  ['an exit', 'os._exit(7)', 'exited with the status 7', 'slow'],
])('%s costs one request, and not those beside it', async ([, task, reason, ...needed], context) => {
  needs(context, ...needed);
  const pipeline = await create(obedient());
  const runs = ['', task, '', ''].map((task) => pipeline.run({ task }));
  await expectOneFailure(runs, reason);
});

test('a hang costs one request, and not those beside it', async (context) => {
  needs(context, 'slow');
  const run = await poolOf({ timeoutMs: 1000 });
  stopClock();
  const runs = ['', HANG, '', ''].map((task) => run(task));
  await runs[0].then(() => setImmediate());
  vi.advanceTimersByTime(1000);
  await expectOneFailure(runs, 'took over 1000 ms');
});

test('an abort spares a process that is nearly done', async (context) => {
  needs(context, 'slow');
  const run = await poolOf();
  const first = await run('');
  const [nearlyDone, early] = [rendezvous(), new AbortController()];
  const spared = run(nearlyDone.task, early.signal);
  await expect.poll(nearlyDone.arrived).toHaveLength(1);
  stopClock();
  early.abort();
  vi.advanceTimersByTime(999);
  nearlyDone.release();
  await spared;
  vi.advanceTimersByTime(5000);
  expect(await run('')).toEqual(first);
});

test('a guard that is slow to get a core still ends a hang', async (context) => {
  needs(context, 'slow');
  const [run, stop] = [await poolOf(), new AbortController()];
  const { task, started } = hangWithChild('starved');
  const hung = run(task, stop.signal);
  const [guard, ...others] = await started();
  stopClock();
  process.kill(guard, 'SIGSTOP');
  stop.abort();
  vi.advanceTimersByTime(3000);
  process.kill(guard, 'SIGCONT');
  vi.useRealTimers();
  await expect(hung).rejects.toMatchObject({ code: 'cancelled' });
  await expectEnded([guard, ...others]);
});

test('a fork changes nothing, and an abort ends a hang', async (context) => {
  needs(context, 'slow');
  const pipeline = await create(obedient());
  const first = await pipeline.run({ task: '' });
  expect(await pipeline.run({ task: 'os.fork()' })).toEqual(first);

  const { task, started } = hangWithChild('aborted');
  const stop = new AbortController();
  const [hung, next] = [pipeline.run({ task }, { signal: stop.signal }), pipeline.run({ task: '' })];
  const pids = await started();
  stop.abort();
  await expect(hung).rejects.toMatchObject({ name: 'AbortError' });
  expect(await next).not.toEqual(first);
  await expectEnded(pids);
});

test('several processes work at a time, and one that dies while idle costs nothing', async (context) => {
  needs(context, 'slow');
  const pipeline = await create(obedient({ processes: 2 }));
  const { task, arrived } = rendezvous();
  const both = await Promise.all([1, 2].map(() => pipeline.run({ task })));
  const pids = both.map(({ pid }) => pid);
  expect(pids[0]).not.toBe(pids[1]);
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await expect.poll(() => arrived().map(Number).filter(exists), { timeout: 20_000 }).toEqual([]);
  expect(pids).not.toContain((await pipeline.run({ task: '' })).pid);
});

test('dispose runs atexit handlers, and leaves no process', async () => {
  const pipeline = await create(obedient());
  const mark = join(folder, 'tidied');
  const { pid } = await pipeline.run({ task: `import atexit; atexit.register(open, ${JSON.stringify(mark)}, "w")` });
  await pipeline.dispose();
  expect([existsSync(mark), isAlive(pid)]).toEqual([true, false]);
});

test.for(['dispose', 'the end of the worker'])('nothing outlives %s, even in a hang', async (how, context) => {
  needs(context, 'slow');
  const quit = `{ name: 'quit', inputs: { now: 'boolean' }, outputs: {}, run: () => process.exit(1) }`;
  const worker = write('quit.mjs', `import { serveSteps } from 'inferloom/worker'; serveSteps([${quit}]);`);
  const config = obedient();
  config.inputs['now?'] = 'boolean';
  config.steps.quit = { use: 'quit', in: { now: 'now' } };
  config.outputs.quit = 'quit';
  const pipeline = await create(config, { worker });
  const { task, started } = hangWithChild(how);
  const hung = pipeline.run({ task }).catch(({ code }) => code);
  const pids = await started();
  await (how === 'dispose' ? pipeline.dispose() : pipeline.run({ task: '', now: true }).catch(() => {}));
  expect(await hung).toBe(how === 'dispose' ? 'disposed' : 'worker-failed');
  await expectEnded(pids);
});

test('nothing outlives a Node that is killed', async (context) => {
  needs(context, 'slow');
  const { task, started } = hangWithChild('killed');
  const script = `import { createPipeline } from 'inferloom';
    await (await createPipeline(${JSON.stringify(obedient())})).run(${JSON.stringify({ task })});`;
  const node = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT, stdio: 'ignore' });
  const pids = await started().finally(() => node.kill('SIGKILL'));
  await expectEnded(pids);
});
