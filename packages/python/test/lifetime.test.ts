import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs, ROOT } from '../../../test/support/paths';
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

test.for([
  ['a crash', 'os.kill(os.getpid(), 9)', 'was ended by SIGKILL'],
  ['an exit', 'os._exit(7)', 'exited with the status 7', 'slow'],
  ['a hang', HANG, 'took over 1000 ms', 'slow'],
])('%s costs one request, and not those beside it', async ([, task, reason, ...needed], context) => {
  needs(context, ...needed);
  const pipeline = await create(obedient(task === HANG ? { timeoutMs: 1000 } : {}));
  const [before, failed, ...after] = await Promise.allSettled(['', task, '', ''].map((task) => pipeline.run({ task })));
  expect(failed.reason).toMatchObject({ code: 'step-failed', reason: expect.stringContaining(reason) });
  expect(after[0].value.pid).not.toBe(before.value.pid);
  expect(after[1].value).toEqual(after[0].value);
  await expectEnded([before.value.pid]);
});

test('an abort ends a hang, and spares a process that is nearly done', async (context) => {
  needs(context, 'slow');
  const pipeline = await create(obedient());
  const first = await pipeline.run({ task: '' });
  const [nearlyDone, early] = [rendezvous(), new AbortController()];
  const spared = pipeline.run({ task: nearlyDone.task }, { signal: early.signal });
  await expect.poll(nearlyDone.arrived, { timeout: 40_000 }).toHaveLength(1);
  early.abort();
  await expect(spared).rejects.toMatchObject({ name: 'AbortError' });
  nearlyDone.release();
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
