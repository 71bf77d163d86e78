// A body that is answered before it has all arrived must cost the client neither that answer nor its next one.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../../test/support/paths';
import { mount } from './people-support';
import { workshop } from './support';

const { serve, path } = workshop();
const server = await serve('-c affine.json --workers 1 --max-body-mb 0.1 --max-import-mb 0.1 --gallery people.json', {
  INFERLOOM_ADMIN_TOKENS: 'admin-secret',
});

const RUN = '/pipelines/affine/run';
const SPACES = Buffer.alloc(2e6, ' ');
const GZIP = 'content-encoding: gzip\r\n';
const head = (route, more = '') =>
  `POST ${route} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer admin-secret\r\n${more}transfer-encoding: chunked\r\n\r\n`;
const chunk = (bytes) => Buffer.concat([`${bytes.length.toString(16)}\r\n`, bytes, '\r\n'].map(Buffer.from));
const END = '0\r\n\r\n';

/** One connection. `statuses` waits for so many answers, or until it closes. */
function open({ url }) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const closed = new Promise((resolve) => socket.once('close', resolve));
  let text = '';
  socket.on('data', (data) => {
    text += data;
  });
  async function statuses(count) {
    for (;;) {
      const seen = [...text.matchAll(/HTTP\/1\.1 (\d+)/g)].map(([, status]) => Number(status));
      if (seen.length >= count || socket.destroyed) return seen;
      await Promise.race([once(socket, 'data').catch(() => {}), closed]);
    }
  }
  const write = (...parts) => parts.map((part) => socket.write(part));
  return { socket, write, statuses, closed };
}

const ordinary = (prefix = '') => [head(prefix + RUN), chunk(Buffer.from('{"x":[[1,2,3]]}')), END];

test.for([
  ['is too large', 413, head(RUN), SPACES],
  ['inflates to too much', 413, head(RUN, GZIP), Buffer.concat([gzipSync(SPACES), gzipSync(randomBytes(1e6))])],
  ['does not inflate', 400, head(RUN, GZIP), SPACES],
  ['is too large an import', 413, head('/gallery/import'), SPACES],
  ['is for no pipeline', 404, head('/pipelines/none/run'), SPACES],
])('after a body that %s, the connection serves the next request', async ([, status, start, body]) => {
  const { write, statuses } = open(server);
  write(start, chunk(body), END, ...ordinary());
  expect(await statuses(2)).toEqual([status, 200]);
});

test('many refusals in a row on one connection put no warning in the log', async () => {
  const { write, statuses } = open(server);
  write('GET /pipelines HTTP/1.1\r\nhost: other.example\r\n\r\n'.repeat(20), ...ordinary());
  expect(await statuses(21)).toEqual([...Array(20).fill(403), 200]);
  expect(server.stderr()).not.toContain('MaxListenersExceededWarning');
});

test("a connection serves the next request in someone else's app too", async () => {
  const pipelines = [{ config: path('affine.json'), workers: 1 }];
  const { write, statuses } = open(await mount(undefined, { pipelines, limits: { maxBodyBytes: 1e4 } }));
  write(head(`/ml${RUN}`), chunk(SPACES.subarray(0, 2e5)), END, ...ordinary('/ml'));
  expect(await statuses(2)).toEqual([413, 200]);
});

test('a client on a slow link may finish sending what was refused', async () => {
  const { write, statuses } = open(server);
  write(head(RUN), chunk(SPACES));
  await statuses(1);
  await sleep(700);
  write(chunk(SPACES), END, ...ordinary());
  expect(await statuses(2)).toEqual([413, 200]);
});

test("so may one that asks for the connection to close, and reads only when it has sent all, as Python's does", async () => {
  const { socket, write, statuses, closed } = open(server);
  socket.pause();
  write(head(RUN, 'connection: close\r\n'), ...Array(15).fill(chunk(SPACES)));
  await promisify(socket.write).call(socket, END);
  socket.resume();
  expect(await statuses(1)).toEqual([413]);
  await closed;
});

test('one that never finishes is cut off', async (context) => {
  needs(context, 'slow');
  const { write, statuses, closed } = open(await serve('-c affine.json --workers 1 --timeout-ms 1'));
  write(head('/pipelines/none/run'));
  const sending = setInterval(() => write(chunk(Buffer.from(' '))), 100);
  await closed.finally(() => clearInterval(sending));
  expect(await statuses(1)).toEqual([404]);
});
