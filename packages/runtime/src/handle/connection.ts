import { failure, InferloomError, locate, reasonOf } from '@inferloom/core/errors';
import type { Progress } from '@inferloom/store/host';
import { type Endpoint, expose, type Remote, wrap } from 'comlink';
import type { BackendInfo } from '../api';
import { IdMap } from '../id-map';
import type { Client, ErrorReply, Notice, PlacementNotice, Reply, Service } from '../protocol';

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
export class Connection {
  readonly #link: WorkerLink;
  readonly #service: Remote<Service>;
  readonly #ready: Promise<void>;
  readonly #pending = new IdMap<(error: unknown) => void>();
  readonly #startTimer: ReturnType<typeof setTimeout>;
  #calls = 0;
  #gpuTimer: ReturnType<typeof setTimeout> | undefined;
  #end: { error: unknown; terminated: Promise<void> } | undefined;

  constructor(start: StartWorker, { onProgress, onPlacement, onBackend, token }: Listeners) {
    const fail = (reason: string, remedy: string, cause?: unknown): void =>
      void this.close(failure('worker-failed', reason, remedy, cause));
    this.#link = start((reason, cause) => fail(reason, 'The next run starts a new worker.', cause));
    this.#service = wrap<Service>(this.#link.endpoint);
    expose(clientFor(token), this.#link.endpoint);
    this.#startTimer = setTimeout(
      () => fail(`The worker did not answer in ${START_MS / 1000} s.`, 'Check that its module calls serveSteps.'),
      START_MS,
    );
    this.#ready = new Promise((resolve) => {
      this.#link.endpoint.addEventListener('message', (event) => {
        const message = (event as MessageEvent<Notice | undefined>).data;
        try {
          if (message?.notice === 'progress' && !this.#end) onProgress?.(message.progress);
        } catch (thrown) {
          void this.close(
            failure('invalid-options', `onProgress threw: ${reasonOf(thrown)}`, 'Correct the listener.', thrown),
          );
        }
        if (message?.notice === 'placement' && !this.#end) onPlacement?.(message, this);
        if (message?.notice === 'backend') onBackend?.(message.backend);
        if (message?.notice === 'broken') void this.close(errorOf(message));
        if (message?.notice === 'gpu') this.#watchGpu(message.isBusy ? GPU_SILENCE_S : undefined);
        if (message?.notice !== 'ready') return;
        clearTimeout(this.#startTimer);
        resolve();
      });
    });
  }

  /**
   * When the device is lost in mid-run, ONNX Runtime 1.31 may spin for ever, and its worker can then
   * report nothing. This counts down second by second, so a pause of the whole page costs only one.
   */
  #watchGpu(secondsLeft: number | undefined): void {
    clearTimeout(this.#gpuTimer);
    if (secondsLeft === 0) {
      void this.close(
        failure(
          'device-lost',
          'The GPU stopped answering in the middle of a run.',
          'The next run starts on a new device.',
        ),
      );
    } else if (secondsLeft && !this.#end) {
      this.#gpuTimer = setTimeout(() => this.#watchGpu(secondsLeft - 1), 1000);
    }
  }

  get isOpen(): boolean {
    return !this.#end;
  }

  get endedWith(): unknown {
    return this.#end?.error;
  }

  async call<T>(send: (service: Remote<Service>) => Promise<Reply<T>>): Promise<T> {
    if (this.#end) throw this.#end.error;
    const id = this.#calls++;
    try {
      const reply = await new Promise<Reply<T>>((resolve, reject) => {
        this.#pending.add(id, reject);
        if (this.#pending.size === 1) this.#link.setBusy?.(true);
        this.#ready.then(() => send(this.#service)).then(resolve, reject);
      });
      if ('value' in reply) return reply.value;
      throw errorOf(reply);
    } finally {
      this.#pending.take(id);
      if (this.#pending.size === 0 && !this.#end) this.#link.setBusy?.(false);
    }
  }

  cancel(id: number): void {
    if (this.#end) return;
    const stuck = failure(
      'worker-failed',
      `A step has blocked the worker for ${STUCK_MS / 1000} s since a run was aborted.`,
      'The next run starts a new worker.',
    );
    const timer = setTimeout(() => this.close(stuck), STUCK_MS);
    // Through `call`, so that it settles when the worker ends.
    this.call(async (service) => ({ value: await service.cancel(id) }))
      .catch(() => {})
      .finally(() => clearTimeout(timer));
  }

  endStream(stream: number): void {
    if (!this.#end) void this.#service.endStream(stream);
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
