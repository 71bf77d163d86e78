// A whole gallery, to and from a server. It may take any time, so the timeout applies only to each wait for a chunk.
import type { Address } from '@inferloom/runtime/offload/address';
import { callServer, fetchBytes, refusal, timedOut, unreachable } from '@inferloom/runtime/offload/request';
import { isStream } from '../gallery/format';

export const JSON_TYPE = 'application/json';

export const parse = <T>(bytes: Uint8Array): T => JSON.parse(new TextDecoder().decode(bytes));

export async function* download(server: Address, path: string): AsyncGenerator<string> {
  const reader = await callServer(server, path, { type: JSON_TYPE }, async (response) => {
    const { ok, headers, body } = response;
    if (ok && body && headers.get('content-type')?.startsWith(JSON_TYPE))
      return body.pipeThrough(new TextDecoderStream()).getReader();
    throw refusal(server, response, new Uint8Array(await response.arrayBuffer()));
  });
  const next = (): Promise<string | undefined> =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(timedOut(server)), server.timeoutMs);
      reader
        .read()
        .then(
          ({ value }) => resolve(value),
          (thrown) => reject(unreachable(server, thrown)),
        )
        .finally(() => clearTimeout(timer));
    });
  try {
    for (let text = await next(); text !== undefined; text = await next()) yield text;
  } finally {
    reader.cancel().catch(() => {});
  }
}

const withPlainArrays = (_: string, value: unknown): unknown =>
  ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : value;

function streamOf(source: AsyncIterable<Uint8Array | string>, onError: (error: unknown) => void): ReadableStream {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next().catch((error) => {
        onError(error);
        throw error;
      });
      if (done) controller.close();
      else controller.enqueue(typeof value === 'string' ? new TextEncoder().encode(value) : value);
    },
    cancel: async () => void (await chunks.return?.()),
  });
}

/** Posts data, JSON text or a stream of it. */
export async function upload<T>(server: Address, path: string, data: unknown): Promise<T> {
  // The caller gets their source's own error, which would otherwise look like an outage.
  const failed = new AbortController();
  const send = async (body: BodyInit): Promise<T> =>
    parse(
      await fetchBytes(server, path, { method: 'POST', type: JSON_TYPE, body, isUntimed: true, signal: failed.signal }),
    );
  if (!isStream(data)) return send(typeof data === 'string' ? data : JSON.stringify(data ?? null, withPlainArrays));
  const stream =
    Symbol.asyncIterator in Object(data)
      ? streamOf(data as AsyncIterable<string>, (error) => failed.abort(error))
      : (data as ReadableStream);
  // Few browsers can stream an upload, and none over HTTP/1.1.
  return send((globalThis as { location?: object }).location ? await new Response(stream).blob() : stream);
}
