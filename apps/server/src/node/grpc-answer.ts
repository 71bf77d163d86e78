import type { ServerHttp2Stream } from 'node:http2';
import type { Exchange } from '@inferloom/serving/request-context';
import { Pieces } from '@inferloom/serving/chunked-response';
import type { Claim } from '@inferloom/serving/memory-budget';

type Body = AsyncIterable<Uint8Array>;

/** Counts a call's answer against the server's room until the client has read it. Throws `overloaded` if it does not fit. */
export async function deliverMessage(
  body: Body | undefined,
  stream: ServerHttp2Stream,
  exchange: Exchange,
  idleMs: number,
): Promise<Body> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body ?? []) chunks.push(chunk);
  const bytes = chunks.length === 1 ? (chunks[0] as Uint8Array) : Buffer.concat(chunks);
  return send(bytes, exchange.holdAnswer(bytes.length), stream, idleMs);
}

function send(bytes: Uint8Array, claim: Claim, stream: ServerHttp2Stream, idleMs: number): Body {
  const pieces = new Pieces(bytes, claim, idleMs, () => stream.destroy(new Error('It is read too slowly.')));
  if (stream.destroyed) pieces.release();
  else stream.once('close', pieces.release);
  return each(pieces);
}

async function* each(pieces: Pieces): Body {
  for (let piece = pieces.next(); piece; piece = pieces.next()) yield piece;
}
