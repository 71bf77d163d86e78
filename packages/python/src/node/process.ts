import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { type ErrorCode, failure, type InferloomError, reasonOf } from '@inferloom/core';
import type { Variables } from '../step';
import { readFrames, writeFrame } from './frames';

const HOST = fileURLToPath(new URL('./python-host', import.meta.url));
/** How long each way of ending a process may take before the next is tried. A step has 2 s to be disposed of. */
const EXIT_TIMEOUT_MS = 700;
/** A guard that is killed leaves its interpreter running, so one that is merely slow is given far longer. */
const KILL_AFTER_MS = 4 * EXIT_TIMEOUT_MS;
const INSTALL_REMEDY = 'Install Python 3.8 or later, or name one in the option "python" or in INFERLOOM_PYTHON.';

type Reply = { value: Variables } | { error: { code: ErrorCode; reason: string; remedy: string; trace?: string } };

/** One interpreter, which answers one message at a time. Closing its input kills it: see inferloom_guard.py. */
export class PythonProcess {
  /** Why it takes no more messages. */
  fault: InferloomError | undefined;
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #requests: Duplex;
  #waiting: { resolve(value: Variables): void; reject(error: unknown): void } | undefined;
  #hasAnswered = false;

  constructor(command: string) {
    // Our stdout may carry results, so what Python prints goes to stderr. Detached, it survives Ctrl-C during a drain.
    this.#child = spawn(command, ['-u', '-B', HOST], {
      stdio: ['pipe', 2, 2, 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const [guardPipe, , , requests, replies] = this.#child.stdio as unknown as Duplex[];
    this.#requests = requests as Duplex;
    // The exit that follows says more than a broken pipe does.
    for (const pipe of [guardPipe, requests, replies]) pipe?.on('error', () => this.#closeGuardPipe());
    if (replies) readFrames(replies, (reply) => this.#receive(reply as Reply));
    this.ended = new Promise((resolve) => {
      const end = (fault: InferloomError): void => {
        this.#fail(fault);
        for (const pipe of [guardPipe, requests, replies]) pipe?.destroy();
        resolve();
      };
      this.#child.on('error', (thrown) => end(notStarted(command, thrown)));
      this.#child.on('exit', (code, signal) => end(this.#crashed(command, code, signal)));
    });
  }

  /** When the time is up, the process is killed. `option` names the limit. */
  async request(message: unknown, timeoutMs: number, option: string): Promise<Variables> {
    if (this.fault) throw this.fault;
    writeFrame(this.#requests, message);
    const timer = setTimeout(() => {
      const remedy = `Make the code faster, or raise "${option}".`;
      this.kill(failure('step-failed', `Python took over ${timeoutMs} ms, and was stopped.`, remedy));
    }, timeoutMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
      });
    } finally {
      clearTimeout(timer);
      this.#waiting = undefined;
    }
  }

  kill(fault = failure('cancelled', 'Python was stopped.', 'Run it again.')): void {
    this.#fail(fault);
    this.#closeGuardPipe();
  }

  /** An idle process gets to run its `atexit` handlers. */
  async close(): Promise<void> {
    const isIdle = !this.#waiting && !this.fault;
    if (isIdle) this.#requests.end();
    const timer = setTimeout(() => this.kill(), isIdle ? EXIT_TIMEOUT_MS : 0);
    await this.ended;
    clearTimeout(timer);
  }

  #closeGuardPipe(): void {
    this.#child.stdin?.destroy();
    // For a command that never got as far as the guard.
    const timers = [
      setTimeout(() => this.#child.kill('SIGTERM'), EXIT_TIMEOUT_MS),
      setTimeout(() => this.#child.kill('SIGKILL'), KILL_AFTER_MS),
    ];
    void this.ended.then(() => timers.forEach(clearTimeout));
  }

  #receive(reply: Reply): void {
    this.#hasAnswered = true;
    if ('value' in reply) return void this.#waiting?.resolve(reply.value);
    const { code, reason, remedy, trace } = reply.error;
    const cause = trace ? Object.assign(new Error(reason), { stack: trace }) : undefined;
    this.#waiting?.reject(failure(code, reason, remedy, cause));
  }

  #fail(fault: InferloomError): void {
    this.fault ??= fault;
    this.#waiting?.reject(this.fault);
  }

  #crashed(command: string, code: number | null, signal: string | null): InferloomError {
    // The guard reports a signal as a shell does.
    const [name] = Object.entries(constants.signals).find(([, number]) => number + 128 === code) ?? [signal];
    const how = name ? `was ended by ${name}` : `exited with the status ${code}`;
    if (this.#hasAnswered)
      return failure('step-failed', `Python ${how}.`, 'See what it wrote to stderr. The next run starts a new one.');
    const remedy = `See what it wrote to stderr. ${INSTALL_REMEDY}`;
    return failure('backend-unavailable', `"${command}" ${how} before its set-up was done.`, remedy);
  }
}

function notStarted(command: string, thrown: NodeJS.ErrnoException): InferloomError {
  const what = thrown.code === 'ENOENT' ? 'was not found.' : `did not start: ${reasonOf(thrown)}`;
  return failure('backend-unavailable', `The Python interpreter "${command}" ${what}`, INSTALL_REMEDY, thrown);
}
