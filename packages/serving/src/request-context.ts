import { failure, type InferloomError } from '@inferloom/core/errors';
import { checkInputNames } from '@inferloom/runtime/handle/snapshot';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { HostedWorker, PendingCall, Timed } from '@inferloom/runtime/hosting/protocol';
import { type AddChunk, type Body, collectBody } from './body-buffer';
import type { RequestRecord } from './events';
import type { Limits } from './limits';
import { type MemoryBudget, Reservation } from './memory-budget';
import type { ServedPipeline } from './pipeline';
import { overloaded } from './status';
import type { Client } from './tokens';

export type Outputs = Record<string, unknown>;

export interface RequestInfo extends Pick<RequestRecord, 'protocol' | 'method'> {
  /** The client's own id for it. */
  id?: string;
  /** The client's timeout. It cannot exceed the server's. */
  timeoutMs?: number;
}

/** What a request needs of `ServerContext`. */
interface Server {
  limits: Limits;
  memory: MemoryBudget;
  extendOutputs(outputs: Outputs, request: RequestContext): Promise<Outputs>;
  finish(record: RequestRecord): void;
}

/** A client's id goes into headers and logs, so it is used only when it is plain. */
const PLAIN_ID = /^[\w.:-]{1,128}$/;
const SLOW = overloaded('The body came slowly while others needed the memory.');
const GONE = failure('cancelled', 'The client has gone.', 'Nothing need be done.');
const CLOSED = failure('cancelled', 'The request has been answered.', 'Nothing need be done.');

/** One request, on any protocol: its timeout, its memory, its pipeline and its log record. */
export class RequestContext {
  readonly record: RequestRecord;
  readonly limits: Limits;
  /** Set once its token has been checked. */
  client: Client = { isAdmin: false, key: '' };
  /** For `Retry-After`, where something other than the queue decides it. */
  retryAfterMs: number | undefined;
  onClose: (() => void) | undefined;
  readonly #server: Server;
  readonly #startedAt = performance.now();
  readonly #timeoutMs: number;
  readonly #body: Reservation;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #pipeline: ServedPipeline | undefined;
  #abortReason: InferloomError | undefined;
  #onAbort: ((error: InferloomError) => void) | undefined;

  constructor(server: Server, { id: given, timeoutMs: asked = Infinity, protocol, method }: RequestInfo) {
    const id = given && PLAIN_ID.test(given) ? given : crypto.randomUUID();
    this.record = { id, protocol, method, status: 0, ms: 0, bodyBytes: 0 };
    this.limits = server.limits;
    this.#server = server;
    this.#body = new Reservation(server.memory);
    this.#timeoutMs = Math.min(asked, server.limits.timeoutMs);
    this.restartTimeout();
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  get retryAfterSeconds(): number {
    return Math.max(1, Math.ceil((this.retryAfterMs ?? this.#pipeline?.queue.backlogMs ?? 0) / 1000));
  }

  readonly onDisconnect = (): void => this.#abort(GONE);

  restartTimeout(): void {
    this.stopTimeout();
    const ms = this.#timeoutMs;
    const late = (): InferloomError =>
      failure('deadline-exceeded', `There was no result within ${ms} ms.`, 'Try again later, or allow longer.');
    if (!this.#abortReason) this.#timer = setTimeout(() => this.#abort(late()), ms);
  }

  stopTimeout(): void {
    clearTimeout(this.#timer);
  }

  /** Sets the pipeline that the request is for, and keeps it loaded until the request closes. */
  select(pipeline: ServedPipeline): ServedPipeline {
    this.#pipeline?.requests.remove();
    this.#pipeline = pipeline;
    pipeline.requests.add();
    Object.assign(this.record, { pipeline: pipeline.name, version: pipeline.version });
    return pipeline;
  }

  /** Throws if the body would be too large with this many more bytes. */
  checkSize(bytes: number): void {
    const { maxBodyBytes } = this.limits;
    if (this.record.bodyBytes + bytes > maxBodyBytes)
      throw overLimit(`The body is over the limit of ${maxBodyBytes / 1e6} MB.`, '--max-body-mb');
  }

  /** Counts bytes of the body that have arrived against the limits. */
  reserve(bytes: number): void {
    this.throwIfAborted();
    this.checkSize(bytes);
    this.#body.grow(bytes);
    this.#body.progress(bytes);
    this.record.bodyBytes += bytes;
  }

  /** Releases the body's memory and reserves the response's, which the caller must release. */
  reserveResponse(bytes: number): Reservation {
    this.#body.release();
    return this.#server.memory.reserveResponse(bytes);
  }

  /** Collects an upload, within the limits on its size and time. A slow one is also aborted when memory runs short. */
  receive(upload: (add: AddChunk) => Promise<unknown>): Promise<Body> {
    this.#body.startTransfer(() => this.#abort(SLOW));
    return collectBody((add) => {
      const addCounted: AddChunk = (chunk, expected) => {
        this.reserve(chunk.length);
        add(chunk, expected);
      };
      return this.until(upload(addCounted));
    }).finally(() => this.#body.endTransfer());
  }

  /** Waits for `work`, unless the request times out or the client disconnects first. */
  until<T>(work: Promise<T>, cancel?: () => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#onAbort = (error) => {
        cancel?.();
        reject(error);
      };
      work.then(resolve, reject);
      if (this.#abortReason) this.#onAbort(this.#abortReason);
    });
  }

  /** Throws if the request has timed out, or its client has gone. */
  throwIfAborted(): void {
    if (this.#abortReason) throw this.#abortReason;
  }

  /** Queues a call to a worker of the selected pipeline. */
  async call<T>(send: (worker: HostedWorker) => PendingCall<Timed<T>>): Promise<T> {
    this.throwIfAborted();
    const queuedAt = performance.now();
    const { reply, cancel } = (this.#pipeline as ServedPipeline).queue.submit(this.record.bodyBytes, (worker) => {
      this.record.queueMs = performance.now() - queuedAt;
      return send(worker);
    });
    const { outputs, timings } = await this.until(reply, cancel);
    this.record.timings ??= timings;
    return outputs;
  }

  /** Runs the selected pipeline, and lets the plugins add to its outputs. */
  async run(inputs: unknown): Promise<Outputs> {
    return this.#server.extendOutputs(await this.runAlone(inputs), this);
  }

  async runAlone(inputs: unknown): Promise<Outputs> {
    const { name, deployment, description } = this.#pipeline as ServedPipeline;
    const remedy = 'Serve it without --offload-only.';
    if (deployment.offloadOnly) throw failure('not-found', `"${name}" is served only for pages to offload to.`, remedy);
    checkInputNames(inputs, description.inputs);
    return this.call((worker) => worker.call('runRequest', inputs));
  }

  close(status: number, error?: InferloomError): void {
    if (this.record.status !== 0) return;
    this.stopTimeout();
    this.#onAbort = undefined;
    // Nothing can be reserved after this.
    this.#abortReason ??= CLOSED;
    this.#body.release();
    this.onClose?.();
    this.#pipeline?.requests.remove();
    // Other errors could quote what the client sent, which must stay out of the log.
    const reason = status === 500 ? error?.message : this.record.reason;
    this.#server.finish(Object.assign(this.record, { status, code: error?.code, reason, ms: this.elapsedMs }));
  }

  #abort(error: InferloomError): void {
    if (this.#abortReason) return;
    this.#abortReason = error;
    this.#onAbort?.(error);
  }
}
