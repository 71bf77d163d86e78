import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { makeCertificate } from '../../../../test/support/certificate';
import { CLI, needs } from '../../../../test/support/paths';
import { scratch } from './scratch';
import { PORTS, startFor } from './serving';
import { adder, configOf, filled } from './support';

const { folder, write } = scratch();
const SINGLE = ['--model_name', 'dummy', '--model_path', join(folder, 'dummy')];
const CONFIG = ['--config_path', write('config.json', configOf({ dummy: {} }))];
const monitored = (metrics) => ({ ...configOf({ dummy: {} }), monitoring: { metrics } });
const TWO = ['ovms_requests_success', 'ovms_infer_req_queue_size'];
const familiesOf = async (server) =>
  [...(await server.ask('/metrics')).body.matchAll(/^# TYPE (\S+)/gm)].map(([, name]) => name);

test.for([
  ['one model', [...SINGLE, '--metrics_enable', '--metrics_list', TWO.join()]],
  ['a config', [...CONFIG, '--metrics_enable', `--metrics_list=${TWO}`]],
  ['its block', ['--config_path', write('listed.json', monitored({ enable: true, metrics_list: TWO }))]],
])('O10: only the listed metrics are served: %s', async ([, args], context) => {
  needs(context, 'slow');
  const server = await startFor(context, [...args, '--workers', '1']);
  expect(await familiesOf(server)).toEqual(TWO);
  expect((await server.ask('/metrics')).body).toContain('ovms_infer_req_queue_size{name="dummy",version="1"} 1\n');
});

test('with a certificate, REST and gRPC are served over TLS', async (context) => {
  needs(context, 'slow', 'openssl');
  const { cert, key, send, call } = makeCertificate(folder);
  const { url, grpc } = await startFor(context, [...SINGLE, '--workers', '1', '--tls-cert', cert, '--tls-key', key]);
  const { text } = await send(`${url}/v1/models/dummy:predict`, { inputs: { b: [Array(10).fill(1)] } });
  expect(JSON.parse(text).outputs).toEqual([Array(10).fill(2)]);
  // Field 1 is true.
  expect([...(await call(grpc, '/inference.GRPCInferenceService/ServerLive'))]).toEqual([8, 1]);
});

test('one model takes its settings from flags, and each that means nothing has one notice', async (context) => {
  const log = join(folder, 'ovms.log');
  const settings = [
    '--shape',
    '{"b": "(2,10)"}',
    '--model_version_policy={"all":{}}',
    '--nireq',
    '4',
    '--stateful=false',
  ];
  const tuning = ['--grpc_workers', '8', '--cache_dir', '/cache', '--plugin_config', '{"NUM_STREAMS": "2"}'];
  const own = ['--log_path', log, '--log_level', 'DEBUG', '--workers', '1'];
  const server = await startFor(context, [...SINGLE, ...settings, ...tuning, ...own]);
  await server.expectEverywhere(expect, 'dummy', { b: filled([2, 10], 1) }, { a: filled([2, 10], 2) });
  await server.ask('/v1/config/reload', '');
  const notices = server.log.filter(({ event }) => event === 'notice').map(({ message }) => message.split(':')[0]);
  expect(notices).toEqual(['--grpc_workers', '--cache_dir', '--log_level', '--nireq', '--plugin_config.NUM_STREAMS']);
  expect(await server.logged('listening')).toMatchObject({
    grpc: expect.stringMatching(/^127\.0\.0\.1:/),
    message: expect.stringContaining('--rest_bind_address 0.0.0.0 --grpc_bind_address 0.0.0.0'),
  });
  // O10
  const { status, body } = await server.ask('/metrics');
  expect([status, body.error]).toEqual([400, expect.stringContaining('--metrics_enable')]);
  expect(await server.end()).toBe(0);
  expect(
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(server.log);
});

test('INFERLOOM_HOST gives the addresses, and a folder with no version yet is waited for', async (context) => {
  needs(context, 'slow');
  mkdirSync(join(folder, 'later'));
  const args = ['--model_name', 'later', '--model_path', 'later', '--grpc_bind_address', '127.0.0.1', '--workers', '1'];
  const server = await startFor(context, args, { cwd: folder, env: { INFERLOOM_HOST: 'localhost' } });
  expect([server.url, server.grpc]).toEqual([expect.stringContaining('//localhost:'), expect.stringMatching(/^127/)]);
  write('later/7/model.onnx', adder('b', 'a', [1, 10]));
  await server.logged('reloaded');
  expect(await server.states()).toEqual({ later: { 7: 'AVAILABLE' } });
});

test.for([
  [[], /Give --config_path, or both/],
  [[...CONFIG, '--rest_prot', '1'], /Did you mean --rest_port/],
  [[...CONFIG, '--shape', 'auto'], /--shape.* cannot be used with .*--config_path/],
  [[...CONFIG, '--port', '0', '--rest_port', '0'], /"any"/],
  [[...CONFIG, '--metrics_list', TWO[0]], /Add --metrics_enable/],
  [[...CONFIG, '--metrics_enable', '--rest_port', '0'], /Add --rest_port/],
  [[...CONFIG, '--metrics_enable', '--metrics_list', 'ovms_stream'], /Did you mean "ovms_streams"/],
  [['--config_path', write('both.json', monitored({ enable: true })), '--metrics_enable'], /Keep one/],
  [['--config_path', write('typo.json', configOf({ dummy: { layuot: 'NC' } }))], /config\.layuot.*"layout"/],
  [[...SINGLE, '--shape', '1,10'], /--shape: "1,10" is not a shape/],
  [[...SINGLE, '--model_version_policy', '{all:{}}'], /--model_version_policy is not JSON/],
  [[...SINGLE, '--model_version_policy', '{"al":{}}'], /--model_version_policy\.al.*"all"/],
  [[...SINGLE, '--stateful'], /--stateful: Stateful models are not run/],
  [['--model_name', 'x', '--model_path', join(folder, 'nowhere')], /nowhere does not exist/],
])('O9: a wrong start says what to change: %#', async ([args, advice], context) => {
  needs(context, 'slow');
  const started = promisify(execFile)(process.execPath, [CLI, 'ovms', ...PORTS, ...args], { timeout: 50_000 });
  await expect(started).rejects.toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
});
