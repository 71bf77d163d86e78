import { failure } from '@inferloom/core/errors';
import type { Context } from 'hono';
import type { Exchange } from '../request-context';
import { Pieces } from '../chunked-response';
import { type Claim, PACE_BYTES } from '../memory-budget';
import { OwnHost } from './connection';
import type { Answer } from './route';

const encoder = new TextEncoder();

/** Counts an answer against the server's room until the client has read it. Throws `overloaded` if it does not fit. */
export function deliver({ env, req }: Context, answer: Answer, exchange: Exchange, idleMs: number): Answer {
  const { body, isShared } = answer;
  if (body === null || body instanceof ReadableStream || isShared || req.method === 'HEAD') return answer;
  const host = env instanceof OwnHost ? env : undefined;
  if (body.length <= PACE_BYTES) {
    // Another host does not tell when it has written a body.
    if (host) holdUntilClosed(exchange.holdAnswer(body.length), host);
    return answer;
  }
  const bytes = typeof body === 'string' ? encoder.encode(body) : body;
  const headers = { ...answer.headers, 'content-length': String(bytes.length) };
  return { ...answer, headers, body: streamOf(bytes, exchange.holdAnswer(bytes.length), idleMs, host) };
}

function holdUntilClosed(claim: Claim, host: OwnHost): void {
  claim.awaitPeer(() => host.cut());
  host.onClose(claim.release);
}

function streamOf(bytes: Uint8Array, claim: Claim, idleMs: number, host: OwnHost | undefined): ReadableStream {
  let own: ReadableStreamDefaultController;
  let isCut = false;
  const pieces = new Pieces(bytes, claim, idleMs, () => {
    isCut = true;
    if (host) host.cut();
    else own.error(failure('cancelled', 'The client read its answer too slowly.', 'Nothing need be done.'));
  });
  host?.onClose(pieces.release);
  const source: UnderlyingDefaultSource = {
    start(controller) {
      own = controller;
    },
    pull() {
      const piece = pieces.next();
      if (piece) own.enqueue(piece);
      else if (!isCut) own.close();
    },
    cancel: pieces.release,
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
