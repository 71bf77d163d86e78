import { locate } from '@inferloom/core/errors';
import { transfer } from 'comlink';
import type { FrameRequest, LoadReply, RunReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import type { Connection } from './connection';
import { type CaptureImage, type Owned, snapshotInputs } from './snapshot';
import type { Supervisor } from './supervisor';

/** Sends runs to a pipeline's worker. */
export class Runner {
  readonly #worker: Supervisor;
  readonly #capture: CaptureImage;
  readonly #disposed: AbortSignal;
  #calls = 0;

  constructor(worker: Supervisor, capture: CaptureImage, disposed: AbortSignal) {
    this.#worker = worker;
    this.#capture = capture;
    this.#disposed = disposed;
  }

  /** A number that no other call or stream of this pipeline has. */
  nextId(): number {
    return this.#calls++;
  }

  /** `frameFor` makes it one of a stream's frames, once the worker that will run it is known. */
  async run(
    inputs: unknown,
    signal: AbortSignal | undefined,
    frameFor?: (connection: Connection) => FrameRequest,
  ): Promise<RunReply> {
    const id = this.nextId();
    const throwIfStopped = (): void => {
      signal?.throwIfAborted();
      this.#disposed.throwIfAborted();
    };
    let connection: Connection | undefined;
    const send = async (): Promise<RunReply> => {
      const owned: Owned = [];
      try {
        const snapshot = await snapshotInputs(inputs, (this.#worker.loaded as LoadReply).inputs, this.#capture, owned);
        throwIfStopped();
        connection = await this.#worker.connect();
        throwIfStopped();
        const frame = frameFor?.(connection);
        const reply = connection.call((service) => service.run(id, transfer(snapshot, owned as Transferable[]), frame));
        // Only outputs that cannot be cloned fail with an error that is not ours.
        return await reply.catch((thrown) =>
          Promise.reject(
            locate(thrown, {}, 'step-failed', "A step's outputs must be plain data, with no functions in them."),
          ),
        );
      } finally {
        // What moved to the worker is closed here already.
        for (const item of owned) if ('close' in item) item.close();
      }
    };
    throwIfStopped();
    return untilAborted(send(), signal, () => connection?.cancel(id)).finally(throwIfStopped);
  }
}
