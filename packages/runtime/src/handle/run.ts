import { locate } from '@inferloom/core/errors';
import { transfer } from 'comlink';
import type { RunOptions } from '../api';
import type { PendingCall } from '../calls';
import type { FrameRequest, LoadReply, RunReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import type { Connection } from './connection';
import { type CaptureImage, type Owned, snapshotInputs } from './snapshot';
import type { Supervisor } from './supervisor';

export interface RunTarget {
  main: Supervisor;
  captureImage: CaptureImage;
  disposed: AbortSignal;
}

let lastTraceId = 0;

/** Sends a run to a pipeline's worker. `frameFor` makes it one of a stream's frames, once that worker is known. */
export async function sendRun(
  { main, captureImage, disposed }: RunTarget,
  given: unknown,
  signal: AbortSignal | undefined,
  frameFor?: (connection: Connection) => FrameRequest,
  onTrace?: RunOptions['onTrace'],
): Promise<RunReply> {
  const throwIfStopped = (): void => {
    signal?.throwIfAborted();
    disposed.throwIfAborted();
  };
  let call: PendingCall<RunReply> | undefined;
  const send = async (): Promise<RunReply> => {
    const owned: Owned = [];
    try {
      const inputs = await snapshotInputs(given, (main.loaded as LoadReply).inputs, captureImage, owned);
      throwIfStopped();
      const connection = await main.connect();
      throwIfStopped();
      const traceId = onTrace && ++lastTraceId;
      const request = { inputs, frame: frameFor?.(connection), traceId };
      call = connection.call('run', transfer(request, owned as Transferable[]));
      if (traceId) {
        await call.reply.catch(() => {});
        // A worker that has died leaves no trace.
        const trace = await connection.call('takeTrace', traceId).reply.catch(() => {});
        if (trace && !signal?.aborted) onTrace(trace);
      }
      // Only outputs that cannot be cloned fail with an error that is not ours.
      return await call.reply.catch((thrown) => {
        throw locate(thrown, {}, 'step-failed', "A step's outputs must be plain data, with no functions in them.");
      });
    } finally {
      // What moved to the worker is closed here already.
      for (const item of owned) if ('close' in item) item.close();
    }
  };
  throwIfStopped();
  return untilAborted(send(), signal, () => call?.cancel()).finally(throwIfStopped);
}
