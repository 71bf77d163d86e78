import { execFile } from 'node:child_process';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { CLI, needs } from '../../../../test/support/paths';
import { scratch } from './scratch';
import { A, adder, B, configOf, cropPipeline, OVMS_DATA, scene } from './support';

const { folder, write } = scratch();

function inferloom(...args) {
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd: folder }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

async function outputsOf(...args) {
  const { status, stdout, stderr } = await inferloom('run', ...args, '--json');
  expect(status, stdout + stderr).toBe(0);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).outputs);
}

const asJson = (inputs) => JSON.stringify(inputs, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));

test('convert prints YAML that gives the same results from another folder', async () => {
  write('crop.json', configOf({ inc: { nireq: 2 } }, [cropPipeline()]));
  const inputs = [write('two.json', asJson(scene(A, B))), write('none.json', asJson(scene()))];
  const { stdout, stderr } = await inferloom('convert', 'crop.json');
  expect(stderr).toMatch(/^notice: crop\.json:\d+:\d+: model_config_list\.0\.config\.nireq: .*\n$/);
  expect(stdout).toContain('gather: stack');
  const [original, converted] = await Promise.all(
    ['crop.json', write('elsewhere/crop.yaml', stdout)].map((config) => outputsOf(config, ...inputs)),
  );
  expect(original.map(({ out }) => [out.shape, out.data.at(-1)])).toEqual([
    [[2, 1, 3, 4, 5], 21],
    [[0, 1, 3, 4, 5], undefined],
  ]);
  expect(converted).toEqual(original);
});

test('run takes a picture or JSON for one input, and a mirror stands in for the folders', async () => {
  write('store/net/7/weights.onnx', adder('x', 'y', [1, 3, 1, 1]));
  write('store/net/7/mapping_config.json', { inputs: { x: 'pixels' }, outputs: { y: 'sum' } });
  write('store/net/7/private notes.txt', 'not for the mirror');
  write('net.json', configOf({ dummy: {}, net: { base_path: join(folder, 'store/net'), layout: 'NHWC:NCHW' } }));
  const background = { r: 10, g: 20, b: 30 };
  write(
    'dot.png',
    await sharp({ create: { width: 2, height: 2, channels: 3, background } })
      .png()
      .toBuffer(),
  );
  write('dot.json', { pixels: [[[[1, 2, 3]]]] });

  expect((await inferloom('pull', 'net.json', 'mirror')).status).toBe(0);
  expect(readFileSync(join(folder, 'mirror/inferloom-ovms.json'), 'utf8')).not.toContain('private');
  renameSync(join(folder, 'store'), join(folder, 'moved'));
  const outputs = await outputsOf('net.json', 'dot.png', 'dot.json', '--pipeline', 'net', '--mirror', 'mirror');
  expect(outputs.map(({ sum }) => sum.data)).toEqual([
    [31, 21, 11],
    [2, 3, 4],
  ]);
});

test('check tells of every servable, and fails if one does', async () => {
  const { status, stdout, stderr } = await inferloom(
    'check',
    write('bad.json', configOf({ dummy: { layout: '1' }, inc: {} }, [cropPipeline()])),
  );
  expect(status).toBe(1);
  expect(stdout).toContain('has 1 fault. The rest is valid: 1 model, 1 pipeline.');
  expect(stdout).toContain('outputs: coordinates float32 [-1,1,4], out float32 [-1,1,3,4,5]');
  expect(stderr).toMatch(/^error \(invalid-config\): model dummy: .*"1" is not a layout/);
});

test('check refuses a metric that would stop the server from starting', async () => {
  const monitoring = { metrics: { enable: true, metrics_list: ['ovms_request_success'] } };
  const { status, stderr } = await inferloom('check', write('metric.json', { ...configOf({ dummy: {} }), monitoring }));
  expect([status, stderr]).toEqual([1, expect.stringContaining('Did you mean "ovms_requests_success"?')]);
});

test("check accepts OVMS's own configs without their models, and refuses MediaPipe graphs by name", async (context) => {
  needs(context, 'data', 'slow');
  const files = globSync('**/*.json', {
    cwd: OVMS_DATA,
    absolute: true,
    ignore: ['**/{mapping_config,tfs-metadata}.json'],
  });
  expect(files.length).toBeGreaterThan(20);
  for (const file of files) {
    const { status, stderr } = await inferloom('check', file);
    const graphs = JSON.parse(readFileSync(file, 'utf8')).mediapipe_config_list ?? [];
    expect(status, `${file}: ${stderr}`).toBe(graphs.length > 0 ? 1 : 0);
    for (const { name } of graphs) expect(stderr).toContain(`"${name}" is a MediaPipe graph`);
  }
});
