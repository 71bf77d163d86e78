import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { NGINX, needs, ROOT } from '../../../../test/support/paths';
import { freePort, untilAnswering } from '../../../../test/support/ports';
import { GRPCInferenceService } from '../../src/kserve/inference_pb';
import { FOLDER, runAffine, serveAffine } from './support';

beforeEach((context) => needs(context, 'nginx', 'slow'));

/** Runs the shipped config, with only its addresses and paths changed. */
async function startNginx(replicas) {
  const folder = mkdtempSync(join(FOLDER, 'nginx-'));
  // As root, nginx's workers become nobody.
  for (const path of [FOLDER, folder]) chmodSync(path, 0o755);
  const [http, grpc] = await Promise.all([freePort(), freePort()]);
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  const config = readFileSync(join(ROOT, 'deploy/nginx.conf'), 'utf8')
    .replace(/replica-(\d):8080/g, (_, number) => new URL(replicas[number - 1].url).host)
    .replace(/replica-(\d):8081/g, (_, number) => replicas[number - 1].grpc)
    .replace(/^ *listen (\d+)/gm, (_, port) => `listen 127.0.0.1:${port === '8080' ? http : grpc}`)
    .replace(/\/run|\/var\/log\/nginx/g, folder)
    .replace('http {', `http { ${spools.join(' ')}`);
  writeFileSync(join(folder, 'nginx.conf'), config);
  const child = spawn(NGINX, ['-c', join(folder, 'nginx.conf'), '-e', 'stderr', '-g', 'daemon off;'], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let errors = '';
  child.stderr.on('data', (chunk) => {
    errors += chunk;
  });
  const exited = once(child, 'exit');
  const url = `http://127.0.0.1:${http}`;
  const sessionManager = new Http2SessionManager(`http://127.0.0.1:${grpc}`);
  onTestFinished(() => {
    sessionManager.abort();
    child.kill();
    return exited;
  });
  await untilAnswering(`${url}/v2/health/ready`, child);
  const client = createClient(
    GRPCInferenceService,
    createGrpcTransport({ baseUrl: sessionManager.authority, sessionManager }),
  );
  const logged = () =>
    readFileSync(join(folder, 'access.log'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { url, client, logged, errors: () => errors };
}

const startReplica = (...args) => serveAffine(['--workers', '1', '--grpc-port', '0', ...args]);

async function inferAffine(client, row) {
  const inputs = [{ name: 'x', datatype: 'FP32', shape: [BigInt(row.length / 3), 3n] }];
  const rawInputContents = [new Uint8Array(Float32Array.from(row).buffer)];
  const { rawOutputContents } = await client.modelInfer({ modelName: 'affine', inputs, rawInputContents });
  return [...new Float32Array(new Uint8Array(rawOutputContents[0]).buffer)];
}

test.for(['SIGKILL', 'SIGTERM'])('no request is lost when a replica gets %s, or starts again', async (signal) => {
  const replicas = await Promise.all([startReplica(), startReplica()]);
  const { url, client, logged } = await startNginx(replicas);
  const faults = [];
  let [sent, isOver] = [0, false];
  async function keepAsking(ask) {
    while (!isOver) {
      const x = sent++;
      const y = await ask([x, 0, 1]).catch(String);
      if (String(y) !== String([2 * x + 1, 1, 3])) faults.push(y);
    }
  }
  const askers = [(row) => runAffine(url, row), (row) => inferAffine(client, row)];
  const load = Promise.all(askers.flatMap((ask) => Array.from({ length: 16 }, () => keepAsking(ask))));
  const serves = (replica) =>
    Promise.all(
      ['http', 'kserve-grpc'].map((protocol) =>
        replica.logged((line) => line.protocol === protocol && line.status === 200),
      ),
    );

  await Promise.all(replicas.map(serves));
  await sleep(500);
  if (signal === 'SIGKILL') {
    // Halted first, it is sure to die with requests in flight.
    replicas[0].child.kill('SIGSTOP');
    await sleep(200);
  }
  expect(await replicas[0].stop(signal)).toBe(signal === 'SIGKILL' ? signal : 0);
  const [port, grpcPort] = [replicas[0].url, replicas[0].grpc].map((address) => address.split(':').at(-1));
  await serves(await startReplica('--port', port, '--grpc-port', grpcPort));
  isOver = true;
  await load;

  expect(faults).toEqual([]);
  await vi.waitFor(() => {
    const retried = logged().filter(({ answers }) => /[,:] 200$/.test(answers));
    expect(new Set(retried.map(({ path }) => path)).size).toBe(2);
  }, 30_000);
});

test('ids, large bodies and pages of its own origin pass through, and metrics do not', async () => {
  const replicas = await Promise.all([startReplica(), startReplica()]);
  const { url, client } = await startNginx(replicas);
  const post = (headers, padding = 0) =>
    fetch(`${url}/pipelines/affine/run`, { method: 'POST', headers, body: `{"x":[[1,2,3]]}${' '.repeat(padding)}` });
  expect((await post({ 'x-request-id': 'order-7' })).headers.get('x-request-id')).toBe('order-7');
  expect((await post({})).headers.get('x-request-id')).toMatch(/^[\da-f]{32}$/);
  expect((await post({ origin: url }, 31e6)).status).toBe(200);
  expect((await inferAffine(client, Array(900_000).fill(2))).filter((y) => y === 5)).toHaveLength(900_000);
  expect((await fetch(`${url}/metrics`)).status).toBe(404);
});

test('an import may be larger than other bodies, and no log holds a name', async () => {
  const token = 'a'.repeat(32);
  const args = ['--workers', '1', '--grpc-port', '0', '--gallery', 'people.db'];
  const replica = await serveAffine(args, { INFERLOOM_ADMIN_TOKENS: token });
  const { url, logged, errors } = await startNginx([replica, replica]);
  const call = (path, init = {}) =>
    fetch(`${url}/gallery/${path}`, { headers: { authorization: `Bearer ${token}` }, ...init });
  const people = [{ name: 'Ada/Lovelace', photos: [{ embedding: [1, 0] }] }];
  const data = JSON.stringify({ format: 'inferloom-gallery', version: 1, space: 'own', dimensions: 2, people });
  const imported = await call('import', { method: 'POST', body: data + ' '.repeat(34e6) });
  expect(await imported.json()).toEqual({ added: 1, refused: [] });
  expect((await call('people/Ada%2FLovelace/photos')).status).toBe(200);

  await replica.stop('SIGKILL');
  for (const path of ['people/Ada%2FLovelace/photos', 'export?name=Lovelace'])
    expect((await call(path)).status).toBe(502);
  // Each of nginx's workers buffers its own lines, so they come in any order.
  const paths = () => logged().flatMap(({ path }) => (path.startsWith('/gallery/') ? [path.slice(9)] : []));
  await vi.waitFor(() => expect(paths().sort()).toEqual(['export', 'import', 'people/*', 'people/*']), 30_000);
  expect(JSON.stringify(logged()) + errors()).not.toContain('Lovelace');
});
