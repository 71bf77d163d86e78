// A server's local socket. The other commands reach it there, so they need no network and signal no process.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { failure, InferloomError, reasonOf } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import { type Entry, entriesFolder, makeFolder } from './entries';

export const STOP_PATH = '/control/stop';
export const CONFIG_PATH = '/control/config';
/** Operating systems truncate a socket's path at a little over this length. */
const MAX_PATH_BYTES = 100;

function socketPath(): string {
  const name = `inferloom-${randomBytes(8).toString('hex')}.sock`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const paths = [entriesFolder(), tmpdir()].map((folder) => join(folder, name));
  return paths.find((path) => Buffer.byteLength(path) <= MAX_PATH_BYTES) ?? join('/tmp', name);
}

/** Listens until the process ends, and never keeps it alive. */
export async function openControl(handle: RequestListener): Promise<string> {
  await makeFolder(entriesFolder());
  const path = socketPath();
  const server = createServer(handle).on('connection', (socket) => socket.unref());
  await once(server.listen(path).unref(), 'listening').catch(throwFileError(path));
  if (process.platform === 'win32') return path;
  chmodSync(path, 0o600);
  process.on('exit', () => rmSync(path, { force: true }));
  return path;
}

export interface ControlRequest {
  path: string;
  headers?: Record<string, string>;
  /** With one, the call is a POST. */
  body?: Uint8Array;
  /** How long to wait for the response's headers. */
  timeoutMs?: number;
}

export async function sendRequest({ id, pid, socket }: Entry, requested: ControlRequest): Promise<IncomingMessage> {
  const { path, headers, body, timeoutMs } = requested;
  const token = process.env.INFERLOOM_TOKEN?.trim();
  try {
    const sent = request({
      ...{ socketPath: socket, path, agent: false, method: body ? 'POST' : 'GET' },
      headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
    });
    const timer =
      timeoutMs && setTimeout(() => sent.destroy(new Error(`Nothing came in ${timeoutMs / 1000} s`)), timeoutMs);
    // An error response may come before the whole body has been sent.
    const [response] = await once(sent.on('error', () => {}).end(body), 'response').finally(() => clearTimeout(timer));
    return response;
  } catch (thrown) {
    const reason = `The server "${id}", process ${pid}, does not answer: ${reasonOf(thrown)}`;
    throw failure('server-unavailable', reason, `See "inferloom konduit logs ${id}".`, thrown);
  }
}

/** The body of a successful response. An error response is thrown. */
export async function fetchBody(server: Entry, requested: ControlRequest): Promise<{ body: Buffer; type: string }> {
  const response = await sendRequest(server, requested);
  const body = await buffer(response).catch((thrown) => {
    throw failure('server-unavailable', 'The answer was cut off.', 'Check that the server still runs.', thrown);
  });
  if (response.statusCode === 200) return { body, type: response.headers['content-type'] ?? '' };
  const { error, code, errorCode, errorMessage } = JSON.parse(String(body));
  if ((error?.code ?? code) === 'unauthorised')
    throw failure('unauthorised', 'The server needs a token that it accepts.', 'Set INFERLOOM_TOKEN.');
  throw error ? InferloomError.fromJSON(error) : failure(code, errorMessage, `(${errorCode})`);
}
