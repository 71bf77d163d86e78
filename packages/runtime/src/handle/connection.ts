import { getOrInsert } from '@inferloom/core/collections';
import { failure, InferloomError, locate, reasonOf } from '@inferloom/core/errors';
import type { Progress } from '@inferloom/store/host';
import { type Endpoint, expose, wrap } from 'comlink';
import type { BackendInfo } from '../api';
import type { ArgumentsOf, Caller, PendingCall, ResultOf } from '../calls';
import { IdMap } from '../id-map';
import type { Client, ErrorReply, Method, Notice, PipelineCalls, PlacementNotice, Reply } from '../protocol';
import { workerFailure } from '../worker-failure';

/** A started worker, as its platform provides it. */
export interface WorkerLink {
  endpoint: Endpoint;
  /** Says whether any call is waiting on it. An idle worker must not keep Node alive. */
  setBusy?(busy: boolean): void;
  terminate(): Promise<void>;
}

export type StartWorker = (onDeath: (reason: string, cause?: unknown) => void) => WorkerLink;

/** What a worker's notices go to. */
export interface Listeners {
  onProgress?(progress: Progress): void;
  onPlacement?(notice: PlacementNotice, from: Connection): void;
  onSend?(bytes: number): void;
  onBackend?(backend: BackendInfo): void;
  token?(): string | Promise<string>;
}

const START_MS = 60_000;
/** Ending the worker is the only way to stop code that never yields. */
const STUCK_MS = 30_000;
const GPU_SILENCE_S = 6;

const errorOf = ({ error, cause }: ErrorReply): InferloomError =>
  InferloomError.fromJSON(error, cause && Object.assign(new Error(), cause));

const clientFor = (token: Listeners['token']): Client => ({
  async token() {
    try {
      return { value: String((await token?.()) ?? '') };
    } catch (thrown) {
      return { error: locate(thrown, { key: 'option "server.token"' }, 'unauthorised', 'Correct it.').toJSON() };
    }
  },
});

/** The connection to one worker. comlink leaves calls to a dead worker pending for ever; here they reject. */
export class Connection implements Caller<PipelineCalls> {
  readonly #link: WorkerLink;
  readonly #service: Record<string, Method>;
  /** comlink makes a proxy, with a finaliser, each time that a method is looked up. */
  readonly #methods = new Map<string, Method>();
  readonly #ready: Promise<void>;
  readonly #pending = new IdMap<(error: unknown) => void>();
  readonly #startTimer: ReturnType<typeof setTimeout>;
  #calls = 0;
  #gpuTimer: ReturnType<typeof setTimeout> | undefined;
  #end: { error: unknown; terminated: Promise<void> } | undefined;

  constructor(start: StartWorker, listeners: Listeners) {
    this.#link = start((reason, cause) => void this.close(workerFailure(reason, cause)));
    this.#service = wrap<Record<string, Method>>(this.#link.endpoint);
    expose(clientFor(listeners.token), this.#link.endpoint);
    this.#startTimer = setTimeout(() => {
      const reason = `The worker did not answer in ${START_MS / 1000} s.`;
      void this.close(failure('worker-failed', reason, 'Check that its module calls serveSteps.'));
    }, START_MS);
    this.#ready = new Promise((resolve) => {
      this.#link.endpoint.addEventListener('message', (event) => {
        const message = (event as MessageEvent<Notice | undefined>).data;
        if (message?.notice === 'ready') {
          clearTimeout(this.#startTimer);
          resolve();
        } else if (message?.notice && !this.#end) this.#handle(message, listeners);
      });
    });
  }

  #handle(message: Notice, { onProgress, onPlacement, onSend, onBackend }: Listeners): void {
    if (message.notice === 'placement') onPlacement?.(message, this);
    if (message.notice === 'send') onSend?.(message.bytes);
    if (message.notice === 'backend') onBackend?.(message.backend);
    if (message.notice === 'broken') void this.close(errorOf(message));
    if (message.notice === 'gpu') this.#watchGpu(message.isBusy ? GPU_SILENCE_S : undefined);
    try {
      if (message.notice === 'progress') onProgress?.(message.progress);
    } catch (thrown) {
      const reason = `onProgress threw: ${reasonOf(thrown)}`;
      void this.close(failure('invalid-options', reason, 'Correct the listener.', thrown));
    }
  }

  /**
   * When the device is lost in mid-run, ONNX Runtime 1.31 may spin for ever, and its worker can then
   * report nothing. This counts down second by second, so a pause of the whole page costs only one.
   */
  #watchGpu(secondsLeft: number | undefined): void {
    clearTimeout(this.#gpuTimer);
    if (secondsLeft === 0) {
      const reason = 'The GPU stopped answering in the middle of a run.';
      void this.close(failure('device-lost', reason, 'The next run starts on a new device.'));
    } else if (secondsLeft) {
      this.#gpuTimer = setTimeout(() => this.#watchGpu(secondsLeft - 1), 1000);
    }
  }

  get isOpen(): boolean {
    return !this.#end;
  }

  get endedWith(): unknown {
    return this.#end?.error;
  }

  call<Name extends keyof PipelineCalls>(
    name: Name,
    ...[argument]: ArgumentsOf<PipelineCalls[Name]>
  ): PendingCall<ResultOf<PipelineCalls[Name]>> {
    const id = this.#calls++;
    return { reply: this.#send(id, name, argument) as never, cancel: () => this.#cancel(id) };
  }

  /** A call whose outcome does not matter. It resolves when the worker has answered or ended. */
  async tell<Name extends keyof PipelineCalls>(name: Name, ...given: ArgumentsOf<PipelineCalls[Name]>): Promise<void> {
    await this.call(name, ...given).reply.catch(() => {});
  }

  async #send(id: number, name: string, argument: unknown): Promise<unknown> {
    if (this.#end) throw this.#end.error;
    const method = getOrInsert(this.#methods, name, () => this.#service[name] as Method);
    try {
      const reply = await new Promise<Reply<unknown>>((resolve, reject) => {
        this.#pending.add(id, reject);
        if (this.#pending.size === 1) this.#link.setBusy?.(true);
        this.#ready.then(() => method(id, argument)).then(resolve, reject);
      });
      if ('value' in reply) return reply.value;
      throw errorOf(reply);
    } finally {
      this.#pending.take(id);
      if (this.#pending.size === 0 && !this.#end) this.#link.setBusy?.(false);
    }
  }

  #cancel(id: number): void {
    const reason = `A step has blocked the worker for ${STUCK_MS / 1000} s since a run was aborted.`;
    const timer = setTimeout(() => this.close(workerFailure(reason)), STUCK_MS);
    void this.tell('cancel', id).then(() => clearTimeout(timer));
  }

  /** Rejects what is pending with this error, and ends the worker. */
  close(error: unknown): Promise<void> {
    if (!this.#end) {
      clearTimeout(this.#startTimer);
      clearTimeout(this.#gpuTimer);
      this.#end = { error, terminated: this.#link.terminate() };
      for (const reject of this.#pending.values()) reject(error);
    }
    return this.#end.terminated;
  }
}
