import { failure, type InferloomError } from '@inferloom/core/errors';
import { checkInputNames } from '@inferloom/runtime/handle/snapshot';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { HostCall, HostCalls } from '@inferloom/runtime/hosting/protocol';
import type { Desk } from './desk';
import type { RequestRecord } from './events';
import type { Claim } from './room';
import type { Served } from './served';

export interface DeferredResult extends Pick<RequestRecord, 'protocol' | 'method'> {
  /** The client's own id for it. */
  id?: string | null;
  /** The client's deadline. The server's own is the longest. */
  timeoutMs?: number;
}

type Work = 'run' | 'model' | 'part';

/** A client's id goes into headers and logs, so it is taken only when it is plain. */
const PLAIN_ID = /^[\w.:-]{1,128}$/;

/** One request, on any protocol, from its arrival to its answer. */
export class Exchange {
  readonly record: RequestRecord;
  readonly #desk: Desk;
  readonly #startedAt = performance.now();
  readonly #timer: ReturnType<typeof setTimeout>;
  readonly #body: Claim;
  #served: Served | undefined;
  #stopped: InferloomError | undefined;
  #onStop: ((error: InferloomError) => void) | undefined;
  #isClosed = false;

  constructor(desk: Desk, { id, timeoutMs: asked = Infinity, protocol, method }: DeferredResult) {
    this.#desk = desk;
    this.#body = desk.room.claim();
    this.record = {
      id: id && PLAIN_ID.test(id) ? id : crypto.randomUUID(),
      protocol,
      method,
      status: 0,
      ms: 0,
      bodyBytes: 0,
    };
    const timeoutMs = Math.min(asked, desk.limits.timeoutMs);
    const late = (): InferloomError =>
      failure('deadline-exceeded', `There was no result within ${timeoutMs} ms.`, 'Try again later, or allow longer.');
    this.#timer = setTimeout(() => this.#stop(late()), timeoutMs);
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** For the header of a refusal: when there should be room. */
  get retryAfterSeconds(): number {
    return Math.max(1, Math.ceil((this.#served?.pool.backlogMs ?? 0) / 1000));
  }

  /** The client has gone. */
  readonly abandon = (): void => this.#stop(GONE);

  /** Says which pipeline the request is about, and keeps that loaded until the answer. */
  aim(served: Served): Served {
    this.#served?.release();
    this.#served = served;
    served.hold();
    Object.assign(this.record, { pipeline: served.name, version: served.version });
    return served;
  }

  /** Refuses a body that would be too large with this much more. */
  checkSize(bytes: number): void {
    const { maxBodyBytes } = this.#desk.limits;
    if (this.record.bodyBytes + bytes > maxBodyBytes)
      throw overLimit(`The body is over the limit of ${maxBodyBytes / 1e6} MB.`, '--max-body-mb');
  }

  /** Claims room for more of the body, which has arrived. */
  reserve(bytes: number): void {
    if (this.#stopped) throw this.#stopped;
    this.checkSize(bytes);
    this.#body.grow(bytes);
    this.#body.moved(bytes);
    this.record.bodyBytes += bytes;
  }

  /** As `until`, for the client's upload. That also ends if it is slow while the room is short. */
  receive<T>(upload: Promise<T>): Promise<T> {
    this.#body.awaitPeer(() => this.#stop(SLOW));
    return this.until(upload).finally(this.#body.settle);
  }

  /** Waits for one piece of work, unless the deadline passes or the client goes first. */
  until<T>(work: Promise<T>, cancel?: () => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#onStop = (error) => {
        cancel?.();
        reject(error);
      };
      work.then(resolve, reject);
      if (this.#stopped) this.#onStop(this.#stopped);
    });
  }

  /** Has a worker of the pipeline that it was aimed at do the work. */
  async call<Kind extends Work>(call: HostCall<Kind>): Promise<HostCalls[Kind][1]['outputs']> {
    const { pool } = this.#served as Served;
    if (this.#stopped) throw this.#stopped;
    const queuedAt = performance.now();
    const { reply, cancel } = pool.submit(call, this.record.bodyBytes, () => {
      this.record.queueMs = performance.now() - queuedAt;
    });
    const { outputs, timings } = await this.until(reply, cancel);
    this.record.timings = timings;
    return outputs;
  }

  /** Runs the whole pipeline. With a gallery, each of its `faces` gets a `match`. */
  async run(inputs: unknown): Promise<Record<string, unknown>> {
    const { name, deployment, description } = this.#served as Served;
    if (deployment.offloadOnly)
      throw failure(
        'not-found',
        `"${name}" is served only for pages to offload to.`,
        'Serve it without --offload-only.',
      );
    checkInputNames(inputs, description.inputs);
    return this.#desk.withMatches(await this.call<'run'>({ kind: 'run', inputs }));
  }

  /** Takes room for the answer in place of the body's. The caller must release it. */
  holdAnswer(bytes: number): Claim {
    this.#body.release();
    return this.#desk.room.claimAnswer(bytes);
  }

  close(status: number, error?: InferloomError): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#onStop = undefined;
    // Nothing can be claimed after this.
    this.#stopped ??= CLOSED;
    this.#body.release();
    this.#served?.release();
    // Another reason could quote what the client sent.
    const reason = status === 500 ? error?.message : undefined;
    this.#desk.finish(Object.assign(this.record, { status, code: error?.code, reason, ms: this.elapsedMs }));
  }

  #stop(error: InferloomError): void {
    if (this.#stopped) return;
    this.#stopped = error;
    this.#onStop?.(error);
  }
}

const SLOW = failure('overloaded', 'The body came slowly while others needed its room.', 'Try again later.');
const GONE = failure('cancelled', 'The client has gone.', 'Nothing need be done.');
const CLOSED = failure('cancelled', 'The request has been answered.', 'Nothing need be done.');
