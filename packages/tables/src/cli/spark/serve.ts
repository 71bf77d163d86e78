// The Node process of one Spark executor. Its Python workers connect to a socket, and each message on it is two
// lengths of 32 bits, then that many bytes of JSON and of Arrow.

import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { printNotices, type Shell } from '@inferloom/command';
import { locate } from '@inferloom/core';
import { fullAddress } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { tableFromIPC } from '@uwdata/flechette';
import { bindTable } from '../bind';
import type { ColumnOptions } from '../choose-columns';
import { byteReader } from '../read/byte-reader';
import { openScorer, type Results, type Scorer, scoreBatch } from '../scorer';
import { encodeResults } from './arrow';

interface Settings {
  config: string | object;
  options: object;
  /** The socket's path, and the descriptor on which it is already listening. */
  path: string;
  descriptor: number;
  /** The executor's process, which this one must not outlive. */
  owner: number;
  idleSeconds: number;
}

/** The JSON that comes with each batch. An empty batch checks the columns, and gets the types of the outputs. */
interface Request {
  columns: ColumnOptions['columns'];
  /** The columns that hold lists, which a batch of nulls would not show. */
  lists: string[];
  missing?: string;
  batch?: number;
}

const WATCH_MS = 500;

export function serveExecutor({ config, options, path, descriptor, owner, idleSeconds }: Settings, shell: Shell): void {
  const opening = openScorer(config, options, shell);
  // A failure to load is reported to each connection.
  opening.then(
    ({ notices }) => printNotices(notices),
    () => {},
  );
  let [connections, lastUsed, isBroken] = [0, performance.now(), false];
  const stop = (): void => {
    rmSync(path, { force: true });
    process.exit();
  };
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGINT']) process.on(signal, stop);
  setInterval(() => {
    if (!isAlive(owner) || (connections === 0 && performance.now() - lastUsed > idleSeconds * 1000)) stop();
  }, WATCH_MS);

  createServer(async (socket) => {
    connections++;
    const scorer = opening.catch((thrown) => {
      isBroken = true;
      throw thrown;
    });
    scorer.catch(() => {});
    // A task that Spark cancels just closes its connection.
    await serveConnection(socket, scorer).catch(() => {});
    socket.destroy();
    lastUsed = performance.now();
    // Exits, so that the next job starts a new process and reads the config again.
    if (--connections === 0 && isBroken) stop();
  }).listen({ fd: descriptor });
}

function isAlive(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === 'EPERM';
  }
}

async function serveConnection(socket: Socket, scorer: Promise<Scorer>): Promise<void> {
  const take = byteReader(socket[Symbol.asyncIterator]());
  for (let lengths = await take(8); lengths.length === 8; lengths = await take(8)) {
    const request: Request = JSON.parse(Buffer.from(await take(Buffer.from(lengths).readUInt32LE(0))).toString());
    // Copied, since Arrow's buffers must be aligned.
    const rows = new Uint8Array(await take(Buffer.from(lengths).readUInt32LE(4)));
    let [reply, body]: [object, Uint8Array] = [{}, new Uint8Array()];
    try {
      body = await answer(await scorer, request, rows);
    } catch (thrown) {
      reply = { error: locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.') };
    }
    const json = Buffer.from(JSON.stringify(reply));
    socket.write(Buffer.concat([new Uint8Array(Uint32Array.of(json.length, body.length).buffer), json, body]));
  }
}

async function answer(
  scorer: Scorer,
  { columns, lists, missing, batch }: Request,
  bytes: Uint8Array,
): Promise<Uint8Array> {
  const table = tableFromIPC(bytes, { useBigInt: true, useDate: true });
  const cells = table.children.map((column) =>
    Array.from(column, (cell) => (cell instanceof Date ? cell.toISOString() : cell)),
  );
  const rows = Array.from({ length: table.numRows }, (_, row) => cells.map((column) => column[row]));
  const names = table.names as string[];
  const widest = names.map((name, place) => (lists.includes(name) ? (cells[place]?.find(Boolean) ?? []) : null));
  const cellOptions = {
    missing: missing == null ? scorer.missing : Number(missing),
    missingOption: 'missingValue',
    locate: (path: string) => fullAddress(path, workingFolder()),
  };
  const layout = { columns: names, sample: [widest] };
  const binder = bindTable(layout, scorer, { columns, keep: [], titles: scorer.titles }, cellOptions);
  const batches: Promise<Results>[] = [];
  for (let from = 0, size = 0; from < rows.length; from += size) {
    size = batch ?? binder.batchRows(rows, from);
    // One batch is bound, or its pictures decoded, while the one before it runs.
    const scored = scoreBatch(scorer, binder, rows.slice(from, from + size));
    scored.catch(() => {});
    await batches[batches.push(scored) - 2];
  }
  return encodeResults(scorer.outputs, await Promise.all(batches));
}
