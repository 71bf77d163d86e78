import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import { createServer, get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { tlsFilesOf } from '../../../packages/command/src/tls';
import { makeCertificate } from '../../../test/support/certificate';
import { lacking, needs, ROOT } from '../../../test/support/paths';
import { startServer } from '../../../test/support/serve';
import { NodeConnection } from '../src/node/connection';
import { readTls } from '../src/node/tls';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-tls-'));
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach((context) => needs(context, 'openssl'));
const { cert, key, ca, send, call } = lacking('openssl') ? {} : makeCertificate(folder);

function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const openssl = (...args) => execFileSync('openssl', args, { stdio: 'pipe' });

test('a certificate or key that cannot serve is named', async () => {
  const other = makeCertificate(folder, 'other');
  const encrypted = (...args) =>
    write(`${args[0]}.key`, openssl(...args, '-in', key, '-aes256', '-passout', 'pass:secret'));
  const cases = [
    [{ cert, key: join(folder, 'gone.key') }, /gone\.key does not exist/],
    [{ cert, key: other.key }, /other\.key does not belong to the first certificate in .*server\.crt/],
    [{ cert, key: encrypted('pkey') }, /pkey\.key is encrypted/],
    [{ cert, key: encrypted('ec') }, /ec\.key is encrypted/],
    [{ cert: key, key: cert }, /server\.key holds no certificate/],
    [{ cert, key: write('empty.key', '') }, /empty\.key holds no private key/],
    [{ cert: write('binary.crt', openssl('x509', '-in', cert, '-outform', 'DER')), key }, /no certificate in PEM/],
  ];
  for (const [files, message] of cases) await expect(readTls(files)).rejects.toThrow(message);
});

test('one file may hold both, as Windows writes it', async () => {
  const text = `\uFEFF${readFileSync(key)}Bag Attributes\n${ca}`.replaceAll('\n', '\r\n');
  const both = write('both.pem', text);
  expect((await readTls({ cert: both, key: both })).cert).toContain(String(ca));
});

test.each([{ tlsCert: 'a' }, { tlsKey: 'a' }, { tlsCert: '', tlsKey: '' }])('%j never means plain HTTP', (flags) => {
  expect(() => tlsFilesOf(flags)).toThrow('Give both');
});

test('a slow client is dropped over TLS too', async (context) => {
  const server = createServer(await readTls({ cert, key }), (_, response) => new NodeConnection(response).destroy());
  context.onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await expect(once(get(`https://127.0.0.1:${server.address().port}`, { ca }), 'response')).rejects.toThrow('hang up');
});

test('both ports speak TLS and nothing else', async (context) => {
  needs(context, 'slow');
  write('echo.json', JSON.stringify({ inputs: { a: 'json' }, steps: {}, outputs: { a: 'a' } }));
  const flags = ['--tls-cert', cert, '--tls-key', key, '--grpc-port', '0', '--workers', '1'];
  const { url, grpc, stop, logged } = await startServer(['-c', 'echo.json', ...flags], { cwd: folder });
  context.onTestFinished(() => stop());
  expect(await logged('listening')).toMatchObject({ http: expect.stringMatching(/^https:\/\/127/), tls: true });
  expect(JSON.parse((await send(`${url}/pipelines/echo/run`, { a: 7 })).text).outputs).toEqual({ a: 7 });
  // Field 1 is 1: SERVING.
  expect([...(await call(grpc, '/grpc.health.v1.Health/Check'))]).toEqual([8, 1]);
  await expect(fetch(`${url.replace('https', 'http')}/v2/health/ready`)).rejects.toThrow();
  expect([...(await call(grpc, '/grpc.health.v1.Health/Check', undefined, 'http').catch(() => []))]).toEqual([]);

  const [, check] = /^ +CMD (.*)/m.exec(readFileSync(join(ROOT, 'deploy/Dockerfile'), 'utf8'));
  const env = { HEALTH_PORT: new URL(url).port };
  const probe = () => spawnSync(process.execPath, JSON.parse(check).slice(1), { env }).status;
  expect(probe()).toBe(0);

  // The server may reset it, if this process is slow to read the GOAWAY.
  const idle = connectHttp2(`https://${grpc}`, { ca }).on('error', () => {});
  await once(idle, 'remoteSettings');
  expect(await stop()).toBe(0);
});
