import { failure } from '@inferloom/core/errors';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Limits } from '../limits';

export async function parseForm(
  body: Uint8Array<ArrayBuffer>,
  contentType: string,
  { maxItems }: Limits,
): Promise<FormData> {
  // A part costs far more memory and time than its few bytes, so they are counted first.
  const headers = new TextDecoder('latin1').decode(body).matchAll(/\r\ncontent-disposition:/gi);
  for (let parts = 1; !headers.next().done; parts++) {
    if (parts > maxItems) throw overLimit(`The form has over ${maxItems} parts.`, '--max-items');
  }
  return new Response(body, { headers: { 'content-type': contentType } }).formData().catch((thrown) => {
    throw failure(
      'invalid-input',
      'The body is not the multipart form that its Content-Type says.',
      'Let the client set that header.',
      thrown,
    );
  });
}
