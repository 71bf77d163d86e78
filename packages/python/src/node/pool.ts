import { createHash } from 'node:crypto';
import { toJson } from '@inferloom/core/values/json';
import { untilAborted } from '@inferloom/runtime/until-aborted';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Python, PythonOptions, StartPython, Variables } from '../step';
import { type Launch, launchOf } from './launch';
import { PythonProcess } from './process';

/** A new process repeats the set-up, so an item whose run was aborted is given this long to end by itself. */
const GRACE_MS = 1000;

/** The worker thread that owns the processes. It must not end before they have, or they would stay as zombies. */
export interface OwnerThread {
  /** Fires when the thread is about to end. */
  ending: AbortSignal;
  /** Makes the thread wait for a child process. */
  countChild(ended: Promise<void>): void;
}

/** A step's processes. Items wait here and not in a pipe, so a process that dies fails only its current item. */
class PythonPool implements Python {
  readonly identity: string;
  readonly #launch: Launch;
  readonly #options: PythonOptions;
  readonly #thread: OwnerThread;
  readonly #queue: LimitFunction;
  readonly #all = new Set<PythonProcess>();
  readonly #idle: PythonProcess[] = [];
  readonly #stop = new AbortController();

  constructor(launch: Launch, options: PythonOptions, thread: OwnerThread) {
    const { setup, code } = launch.program;
    const sources = toJson([...setup, code].map(({ content }) => content));
    this.identity = createHash('sha256').update(sources).digest('hex');
    this.#launch = launch;
    this.#options = options;
    this.#thread = thread;
    this.#queue = pLimit(options.processes);
    thread.ending.addEventListener('abort', () => this.dispose(), { signal: this.#stop.signal });
  }

  async fill(): Promise<void> {
    this.#idle.push(...(await Promise.all(Array.from({ length: this.#options.processes }, () => this.#start()))));
  }

  run(inputs: Variables, signal: AbortSignal): Promise<Variables> {
    return this.#queue(async () => {
      signal.throwIfAborted();
      const python = this.#takeIdle() ?? (await this.#start());
      let grace: NodeJS.Timeout | undefined;
      const killAfterGrace = (): void => {
        grace = setTimeout(() => python.kill(), GRACE_MS);
      };
      // Node prints a warning when more than ten items listen to one signal.
      const own = this.#options.processes > 1 ? AbortSignal.any([signal]) : signal;
      try {
        signal.throwIfAborted();
        own.addEventListener('abort', killAfterGrace);
        return await python.request(inputs, this.#options.timeoutMs, 'timeoutMs');
      } finally {
        own.removeEventListener('abort', killAfterGrace);
        clearTimeout(grace);
        this.#idle.push(python);
      }
    });
  }

  async dispose(): Promise<void> {
    this.#stop.abort();
    await Promise.all([...this.#all].map((python) => python.close()));
  }

  #takeIdle(): PythonProcess | undefined {
    const python = this.#idle.pop();
    if (!python?.fault) return python;
    this.#discard(python);
    return this.#takeIdle();
  }

  async #start(): Promise<PythonProcess> {
    this.#stop.signal.throwIfAborted();
    this.#thread.ending.throwIfAborted();
    const python = new PythonProcess(this.#launch.command);
    this.#thread.countChild(python.ended);
    this.#all.add(python);
    try {
      await python.request(this.#launch.program, this.#options.setupTimeoutMs, 'setupTimeoutMs');
      return python;
    } catch (thrown) {
      this.#discard(python);
      throw thrown;
    }
  }

  #discard(python: PythonProcess): void {
    void python.close().then(() => this.#all.delete(python));
  }
}

export const pythonStarter =
  (thread: OwnerThread): StartPython =>
  async (options, base, signal) => {
    const pool = new PythonPool(await launchOf(options, base), options, thread);
    try {
      await untilAborted(pool.fill(), signal);
      return pool;
    } catch (thrown) {
      await pool.dispose();
      throw thrown;
    }
  };
