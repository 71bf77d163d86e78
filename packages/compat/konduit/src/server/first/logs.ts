import { badRequest, type HttpResponse } from '@inferloom/serving';
import { strToU8, zipSync } from 'fflate';
import { html } from 'hono/html';

const MAX_CHARACTERS = 2 ** 21;
const PAGE_LINES = 1000;

/** The end of the server's log. */
export class LogTail {
  #text = '';

  write(text: string): void {
    this.#text += text;
    if (this.#text.length > 2 * MAX_CHARACTERS) this.#text = this.text;
  }

  get text(): string {
    const spare = this.#text.length - MAX_CHARACTERS;
    return spare > 0 ? this.#text.slice(this.#text.indexOf('\n', spare) + 1) : this.#text;
  }
}

function lastLines(text: string, count: number): string {
  const lines = text.split(/(?<=\n)/);
  return lines.slice(Math.max(0, lines.length - count)).join('');
}

const download = (body: string | Uint8Array, type: string, name: string): HttpResponse => ({
  body,
  headers: { 'content-type': type, 'content-disposition': `attachment; filename="${name}"` },
});

/** `/logs`, or `/logs/WHICH`. */
export function logResponse({ text }: LogTail, which: string | undefined): HttpResponse {
  const plain = 'text/plain; charset=utf-8';
  if (which === undefined) {
    const page = html`<!DOCTYPE html><title>Log</title><pre>${lastLines(text, PAGE_LINES)}</pre>`;
    return { body: String(page), headers: { 'content-type': 'text/html; charset=utf-8' } };
  }
  if (which === 'download') return download(text, plain, 'main.log');
  if (which === 'downloadAsZip')
    return download(zipSync({ 'main.log': strToU8(text) }, { level: 1 }), 'application/zip', 'logs.zip');
  if (which === 'all') return { body: text, headers: { 'content-type': plain } };
  if (/^\d+$/.test(which)) return { body: lastLines(text, Number(which)), headers: { 'content-type': plain } };
  throw badRequest('This is not a number of lines.', 'Give a number, "all", "download" or "downloadAsZip".');
}
