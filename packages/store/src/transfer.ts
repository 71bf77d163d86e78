import { failure, joinBytes } from '@inferloom/core';
import type { Allocate } from './host';
import { HttpError, request, versionOf } from './request';
import { SHORT_TIMEOUT_MS, setShortTimeout } from './short-timeout';

/** The size limit of protobuf, and so of an ONNX file, and of an ArrayBuffer in Chrome. */
const MAX_FILE_BYTES = 2 ** 31 - 1;
const STALL_MS = 60_000;
const PROGRESS_EVERY_MS = 50;

export interface TransferOptions {
  token?: string;
  signal?: AbortSignal;
  /** Stops after this many bytes and returns them, so the caller can refuse a large file without downloading it. */
  enough?: number;
  /** The content cannot change unnoticed, so a download may resume even if the server gives no version. */
  isFixed?: boolean;
  /** The version that the caller has cached. If the server has the same, the body is not read. */
  knownVersion?: string;
  /** Only these bytes are wanted, of a file that `isFixed`. */
  range?: { start: number; length: number };
  /** For a file whose length is known, which is then written in place and never held twice. */
  allocate?: Allocate;
  onProgress?(loaded: number, total: number | undefined): void;
}

export class StallError extends Error {}

/** One file's download, which keeps the bytes received from one attempt to the next. */
export class Transfer {
  loaded = 0;
  total: number | undefined;
  version: string | undefined;
  /** The server has begun to send the file. */
  hasStarted = false;
  #chunks: Uint8Array[] = [];
  #whole: Uint8Array | undefined;
  #reportedAt = -Infinity;
  readonly #url: URL;
  readonly #address: string;
  readonly #options: TransferOptions;

  constructor(url: URL, address: string, options: TransferOptions) {
    this.#url = url;
    this.#address = address;
    this.#options = options;
  }

  /** Gives nothing if the file still has `knownVersion`. */
  async attempt(mayResume: boolean, isOptional: boolean): Promise<Uint8Array | undefined> {
    const { token, signal, isFixed, knownVersion, range, enough = Infinity } = this.#options;
    const stop = new AbortController();
    const abort = (): void => stop.abort(signal?.reason);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeOut = (ms: number): void => stop.abort(new StallError(`Nothing came for ${ms / 1000} s`));
    const resetTimer = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => timeOut(STALL_MS), STALL_MS);
    };
    signal?.addEventListener('abort', abort);
    let isRead = false;
    try {
      if (isOptional) timer = setShortTimeout(() => timeOut(SHORT_TIMEOUT_MS));
      else resetTimer();
      const canResume = mayResume && (this.version || isFixed) && this.loaded < (this.total ?? 0);
      const from = canResume ? this.loaded : 0;
      const wanted = range ? { from: range.start + from, to: range.start + range.length - 1 } : { from };
      const response = await request(this.#url, { token, ...wanted, signal: stop.signal });
      this.#accept(response, from);
      if (knownVersion && knownVersion === this.version) return undefined;
      resetTimer();
      const reader = response.body?.getReader();
      for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
        resetTimer();
        this.#add(read.value);
        if (this.loaded > enough) return this.#join();
      }
      isRead = true;
      // Chromium reports a connection that closes during the headers as a complete response with no body.
      if (this.loaded === 0 && this.#url.protocol.startsWith('http') && response.headers.get('content-length') !== '0')
        throw new Error('The answer has no body');
      return this.#join();
    } catch (thrown) {
      // Some browsers reject with an error of their own, and not with the reason.
      throw stop.signal.aborted ? stop.signal.reason : thrown;
    } finally {
      // Ends a body that was not read to its end.
      if (!isRead) stop.abort();
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  #accept(response: Response, from: number): void {
    const { ok, status, headers } = response;
    const length = headers.has('content-encoding') ? undefined : Number(headers.get('content-length')) || undefined;
    const { range } = this.#options;
    if (range && ok && (status !== 206 || length !== range.length - from))
      throw failure('download-failed', `${this.#address} did not give the bytes that were asked for.`, 'Try again.');
    // A server may reject only the Range header, so the next attempt starts from the beginning.
    if (from && status !== 200 && !new HttpError(response).isTransient) {
      // If-Range would need a CORS preflight, and Content-Range is hidden across origins.
      const isSame = this.#options.isFixed || versionOf(response, from) === this.version;
      if (ok && isSame && from + (length ?? 0) === this.total) return;
      this.total = undefined;
      throw new Error('It could not be resumed');
    }
    if (!ok) throw new HttpError(response);
    [this.#chunks, this.loaded, this.total, this.version, this.hasStarted] = [[], 0, length, versionOf(response), true];
    this.#whole = undefined;
  }

  #add(chunk: Uint8Array): void {
    if (this.loaded === 0 && this.total && this.total <= MAX_FILE_BYTES)
      this.#whole = this.#options.allocate?.(this.total);
    const place = this.#whole?.subarray(this.loaded, this.loaded + chunk.length);
    const fits = place?.length === chunk.length;
    if (fits) place.set(chunk);
    this.#chunks.push(fits ? place : chunk);
    this.loaded += chunk.length;
    const { loaded, total } = this;
    if (Math.max(loaded, total ?? 0) > MAX_FILE_BYTES) {
      const remedy = 'Use a smaller model, or one with external data.';
      throw failure('download-failed', `${this.#address} is over the limit of 2 GB.`, remedy);
    }
    if (performance.now() - this.#reportedAt < PROGRESS_EVERY_MS || loaded === total) return;
    this.#reportedAt = performance.now();
    // Across origins the encoding is hidden, so the length may be that of the compressed body.
    this.#options.onProgress?.(loaded, total && loaded < total ? total : undefined);
  }

  #join(): Uint8Array {
    return this.#whole?.length === this.loaded ? this.#whole : joinBytes(this.#chunks);
  }
}
