import { createHash } from 'node:crypto';
import { toJson } from '@inferloom/core/values/json';
import { countChild, threadEnding } from '@inferloom/node/worker/ending';
import { untilAborted } from '@inferloom/runtime/until-aborted';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Python, PythonOptions, StartPython, Variables } from '../step';
import { type Launch, launchOf } from './launch';
import { PythonProcess } from './process';

/** A new process repeats the set-up, so an item whose run was aborted is given this long to end by itself. */
const GRACE_MS = 1000;

/** A step's processes. Items wait here and not in a pipe, so a process that dies takes only its own item with it. */
class PythonPool implements Python {
  readonly identity: string;
  readonly #launch: Launch;
  readonly #options: PythonOptions;
  readonly #turn: LimitFunction;
  readonly #all = new Set<PythonProcess>();
  readonly #idle: PythonProcess[] = [];
  readonly #stop = new AbortController();

  constructor(launch: Launch, options: PythonOptions) {
    const { setup, code } = launch.program;
    const sources = toJson([...setup, code].map(({ content }) => content));
    this.identity = createHash('sha256').update(sources).digest('hex');
    this.#launch = launch;
    this.#options = options;
    this.#turn = pLimit(options.processes);
    threadEnding.addEventListener('abort', () => this.dispose(), { signal: this.#stop.signal });
  }

  async fill(): Promise<void> {
    this.#idle.push(...(await Promise.all(Array.from({ length: this.#options.processes }, () => this.#start()))));
  }

  run(inputs: Variables, signal: AbortSignal): Promise<Variables> {
    return this.#turn(async () => {
      signal.throwIfAborted();
      const python = this.#takeIdle() ?? (await this.#start());
      let grace: NodeJS.Timeout | undefined;
      const abandon = (): void => {
        grace = setTimeout(() => python.kill(), GRACE_MS);
      };
      // Node prints a warning when more than ten items listen to one signal.
      const own = this.#options.processes > 1 ? AbortSignal.any([signal]) : signal;
      try {
        signal.throwIfAborted();
        own.addEventListener('abort', abandon);
        return await python.ask(inputs, this.#options.timeoutMs, 'timeoutMs');
      } finally {
        own.removeEventListener('abort', abandon);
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
    threadEnding.throwIfAborted();
    const python = new PythonProcess(this.#launch.command);
    countChild(python.ended);
    this.#all.add(python);
    try {
      await python.ask(this.#launch.program, this.#options.setupTimeoutMs, 'setupTimeoutMs');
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

export const startPython: StartPython = async (options, base, signal) => {
  const pool = new PythonPool(await launchOf(options, base), options);
  try {
    await untilAborted(pool.fill(), signal);
    return pool;
  } catch (thrown) {
    await pool.dispose();
    throw thrown;
  }
};
