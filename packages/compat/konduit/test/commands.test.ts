import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../../../test/support/paths';
import { LOGGING, newUser, poster } from './serving';

const user = newUser();
const { home, konduit, list, write } = user;
const entries = join(home, '.konduit-serving/inferloom');
const left = () => (existsSync(entries) ? readdirSync(entries) : []);
const BACKGROUND = ['serve', '-b', '-i', '1', '-c'];

/** An ended process stays in the table until its parent collects it, and a container may have none that does. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('K1: a bare pipeline is served, and {} fails and leaves nothing', async () => {
  user.hasBackground = true;
  write({ 'bare.json': LOGGING, 'empty.json': '{}' });
  expect(await konduit([...BACKGROUND, 'bare.json', '-id', 'echo'])).toMatchObject({ status: 0, stderr: '' });
  const [row] = await list();
  expect(row).toMatchObject({ '#': '1', ID: 'echo', TYPE: 'inference', STATUS: 'started' });
  expect((await poster(`http://${row.URL}`)('/predict', { a: 1, b: 'x' })).text).toBe('{"a":1,"b":"x"}');

  const failed = await konduit([...BACKGROUND, 'empty.json', '-id', 'empty']);
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error \(invalid-config\).*steps/s) });
  expect(await list()).toEqual([row]);

  expect(await konduit(['stop', 'echo'])).toMatchObject({ status: 0, stdout: 'Stopped "echo".\n' });
  expect(left()).toEqual([]);
  // The system closes an ending process's sockets before it marks it as ended.
  await expect.poll(() => isRunning(row.PID), { timeout: 30_000 }).toBe(false);
  user.hasBackground = false;
});

test('a start that fails late says why, and leaves no process or entry', async (context) => {
  needs(context, 'slow');
  write({ 'broken.onnx': 'not a model' });
  const broken = '{"pipeline":{"steps":[{"@type":"ONNX","modelUri":"broken.onnx"}]}}';
  const blocker = createServer().listen(0, '127.0.0.1');
  await once(blocker, 'listening');
  context.onTestFinished(() => void blocker.close());
  const { port } = blocker.address();
  for (const [args, env, message] of [
    [[broken], {}, /broken\.onnx/],
    [[LOGGING], { KONDUIT_SERVING_PORT: String(port) }, new RegExp(`Port ${port} is in use`)],
  ]) {
    const { status, stderr } = await konduit([...BACKGROUND, ...args, '-id', 'late'], { env });
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    const [, pid] = /"pid":(\d+)/.exec((await konduit(['logs', 'late', '-l', '-1'])).stdout);
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
    expect(left()).toEqual([]);
  }
});

test('of two starts with one id, one wins', async (context) => {
  needs(context, 'slow');
  user.hasBackground = true;
  const both = await Promise.all([0, 1].map(() => konduit([...BACKGROUND, LOGGING, '-id', 'twin'])));
  expect(both.map(({ status }) => status).sort()).toEqual([0, 1]);
  expect(both.map(({ stderr }) => stderr).join('')).toMatch(/A server with the id "twin" is running/);
  expect((await konduit(['predict', 'twin', '{"a":1.0}'])).stdout).toBe('{"a":1.0}\n');
  await konduit(['stop', 'twin']);
});

test("a killed server's entry is cleared, and a process that has its number now is left alone", async (context) => {
  needs(context, 'slow');
  const server = await user.serve(LOGGING);
  const file = `.konduit-serving/inferloom/${server.id}.json`;
  const entry = JSON.parse(readFileSync(join(home, file), 'utf8'));
  await server.stop('SIGKILL');
  const stranger = spawn('sleep', ['60']);
  context.onTestFinished(() => void stranger.kill());
  write({ [file]: JSON.stringify({ ...entry, pid: stranger.pid }), '.konduit-serving/inferloom/half.json': '{"id' });
  expect(await konduit(['stop', server.id])).toMatchObject({ status: 1, stderr: expect.stringMatching(/No server/) });
  expect([isRunning(stranger.pid), left()]).toEqual([true, []]);
});

test('inspect, metrics, logs and predict reach a server, with its token', async (context) => {
  needs(context, 'slow');
  // A socket's path has a limit that this folder is past.
  const env = { KONDUIT_WORKING_DIR: join(home, 'long'.repeat(30)), INFERLOOM_TOKEN: 'open' };
  const { id, port, exited } = await user.serve(
    `pipeline:\n  steps:\n  - '@type': LOGGING`,
    ['--token', 'open', '-jo', '-Xmx1g'],
    env,
  );
  const run = (...args) => konduit(args, { env });
  const following = run('logs', id, '-f', '-l', '-1');
  write({ 'in.json': '{"a":[1,2]}', 'my file.bin': new Uint8Array([1]) });

  expect((await run('predict', '-it', 'json-file', '-r', '2', id, 'in.json')).stdout).toBe('{"a":[1,2]}\n'.repeat(2));
  write({ 'in.bin': (await run('predict', id, '-ot', 'binary', '{"a":"b c"}')).bytes });
  expect((await run('predict', id, '-it', 'binary-file', 'in.bin')).stdout).toBe('{"a":"b c"}\n');
  expect(JSON.parse((await run('predict', id, '-it', 'multipart', 'a=b c f=@my file.bin')).stdout)).toEqual({
    a: 'b c',
    f: { '@BytesBase64': 'AQ==' },
  });
  expect(await run('predict', id, '{')).toMatchObject({ status: 1, stderr: expect.stringMatching(/not JSON/) });
  expect((await konduit(['metrics', id], { env: { ...env, INFERLOOM_TOKEN: '' } })).stderr).toMatch(/INFERLOOM_TOKEN/);
  expect((await run('metrics', id)).stdout).toContain(`requests_handled_total{servingId="${id}"} 5\n`);
  expect((await run('inspect', id, '-q', '{port} {pipeline.steps[0].@type}')).stdout).toBe(`${port} LOGGING\n`);
  expect(JSON.parse((await run('logs', id, '-l', '2')).stdout.split('\n')[0])).toMatchObject({ status: 400 });

  await run('stop', id);
  expect(await exited).toBe(0);
  expect((await following).stdout).toMatch(/--java-opts: This has no effect.*"event":"draining"/s);
});

test.for([
  [['stop', '../other'], /up to 64 letters/],
  [['logs', 'nobody'], /No server with the id "nobody"/],
  [['serve', '-c', `{"protocol":"MQTT","pipeline":${LOGGING}}`], /MQTT.*HTTP or GRPC/],
  [['serve', '-c', `{"protocol":"KAFKA","pipeline":${LOGGING}}`], /KAFKA.*HTTP or GRPC/],
  [['serve', '-c', `{"useSsl":true,"pipeline":${LOGGING}}`], /"useSsl", but no "sslCertificatePath".*--tls-cert/],
  [['serve', '-c', '{"serving":{},"steps":[{"type":"NEURAL"}]}'], /steps.*NEURAL.*"DL4J"/s],
  [['serve', '-c', 'missing.yaml'], /missing\.yaml does not exist/],
  [['config', '-p', 'loging'], /Did you mean "logging"/],
])('%j is refused', async ([args, message], context) => {
  needs(context, 'slow');
  expect(await konduit(args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});

test('what config prints is served', async (context) => {
  needs(context, 'slow', 'python');
  await konduit(['config', '-p', 'logging,python', '-y', '-o', 'second.yaml']);
  const second = await user.serve('second.yaml');
  expect((await second.post('/predict', { input: [[1.5]] })).json).toEqual({ output: [[1.5]] });
  const first = await user.serve((await konduit(['config', '-t', 'python', '-m'])).stdout);
  expect((await first.post('/raw/json', { input: [1.5] })).json.default.ndArray.data).toEqual([1.5]);
  expect((await konduit(['version'])).stdout).toMatch(/^inferloom \d+\.\d+/);
});
