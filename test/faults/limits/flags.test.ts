// The server's limits, lowered by their flags, and the many ways to pass each.
import { gzipSync } from 'node:zlib';
import { encodeValue, WIRE_TYPE } from 'inferloom/server';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { announce, swatch, workshop } from '../../../apps/server/test/support';
import { lacking, needs } from '../../support/paths';
import { cappedAt } from '../capped/process';

const { serve, write } = workshop();
const LIMITS =
  '--max-body-mb 0.2 --max-held-mb 0.3 --max-pixels 10000 --max-tensor-mb 0.1 --max-items 5 --max-nesting 7 --max-values 1000';
write('same.json', JSON.stringify({ inputs: { photo: 'image' }, steps: {}, outputs: { same: 'photo' } }));
const wire = { headers: { 'content-type': WIRE_TYPE } };

describe('limits', async () => {
  let open: Awaited<ReturnType<typeof serve>>;
  beforeEach((context) => needs(context, 'slow'));
  beforeAll(async () => {
    if (lacking('slow')) return;
    open = await serve(`-c affine.json -c means.json -c sizes.json -c same.json --workers 1 ${LIMITS}`, cappedAt(700));
  });

  const half = (await swatch(80)).toString('base64');
  const manyParts = new FormData();
  for (let i = 0; i < 6; i++) manyParts.append('photos', half);
  test.each([
    ['a body in chunks', 'means', new Blob([new Uint8Array(300_000)]).stream(), {}, /--max-body-mb/],
    [
      'a body that inflates',
      'means',
      gzipSync(new Uint8Array(50e6)),
      { headers: { 'content-encoding': 'gzip' } },
      /--max-body-mb/,
    ],
    // Only its header is there, so a decoder that was let loose on it would call it damaged.
    ['pixels, from the header', 'means', (await swatch(4000)).subarray(0, 2000), {}, /4000×4000.*--max-pixels/],
    ['pixels, of all the pictures', 'sizes', { photos: [half, half] }, {}, /--max-pixels/],
    ['a tensor', 'affine', { x: { type: 'float32', shape: [1e6, 3], data: [] } }, {}, /--max-tensor-mb/],
    ['an empty tensor with a long side', 'sizes', { rows: { shape: [1e9, 0], data: [] } }, {}, /--max-tensor-mb/],
    [
      'a bare array in the binary form',
      'affine',
      encodeValue({ x: new Float32Array(30_000) }),
      wire,
      /--max-tensor-mb/,
    ],
    [
      'rows of bytes in the binary form',
      'affine',
      encodeValue({ x: [new Uint8Array(30_000)] }),
      wire,
      /--max-tensor-mb/,
    ],
    ['pictures, before any is opened', 'sizes', { photos: Array(6).fill('A'.repeat(40)) }, {}, /over 5 pictures/],
    ['fan-out', 'sizes', { rows: [1, 2, 3, 4, 5, 6] }, {}, /step "shapes".*6 items.*--max-items/],
    ['the parts of a form', 'sizes', manyParts, {}, /over 5 parts/],
    ['nesting', 'affine', `{"x":${'['.repeat(50_000)}`, {}, /--max-nesting/],
    ['nesting in the binary form', 'affine', encodeValue({ x: [[[[[[[1]]]]]]] }), wire, /--max-nesting/],
    ['values', 'affine', { x: Array(1001).fill(0) }, {}, /--max-values/],
  ])('%s', async (_, name, body, init, message) => {
    expect(await open.run(name, body, init)).toMatchObject({
      status: 413,
      error: { code: 'over-limit', message: expect.stringMatching(message) },
    });
  });

  const picture = { width: 50, height: 50, data: new Uint8ClampedArray(10_000) };
  const recipe = { bytes: [0, 1, 2], mean: [0, 0, 0], scale: [1, 1, 1] };
  /** As `encodeValue` writes a tensor of pictures. */
  function planesOf(images) {
    const body = Buffer.from(encodeValue([[{ '!': 'planes', value: { recipe, images } }]]));
    return body.fill('$', body.indexOf('!'), body.indexOf('!') + 1);
  }
  const empty = (shape) => encodeValue([[{ type: 'float32', shape, data: new Float32Array() }]]);
  test.each([
    ['one picture many times over', planesOf(Array(20).fill(picture)), 413, /--max-tensor-mb/],
    ['an empty tensor with a long side', empty([1e9, 0]), 413, /--max-tensor-mb/],
    ['a shape that is none', empty([0, -3]), 400, /not a shape/],
  ])('offloaded: %s', async (_, body, status, message) => {
    const work = { use: 'model.run', with: { model: 'model 1' }, in: { input: 'input 1' } };
    const parts = [{ step: 'y', work, models: ['net'], hashes: [[]] }];
    const agreed = await open.get('/offload', { method: 'POST', body: JSON.stringify({ pipeline: 'affine', parts }) });
    expect(agreed.error).toBeUndefined();
    const response = await fetch(`${open.url}/offload/${agreed.parts[0].id}`, { method: 'POST', body });
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)]);
  });

  test('pictures that do not fit a worker together take turns', async () => {
    const answers = await Promise.all(Array.from({ length: 8 }, () => open.run('means', { photo: half })));
    expect(answers.map(({ outputs }) => outputs.width)).toEqual(Array(8).fill(80));
  });

  test('outputs that are too large for JSON come in a binary form', async () => {
    const photo = await swatch(100);
    const infer = (binary_data_output) =>
      JSON.stringify({
        inputs: [{ name: 'photo', datatype: 'BYTES', shape: [1], data: [photo.toString('base64')] }],
        parameters: { binary_data_output },
      });
    const statusOf = async (route, body, headers) =>
      (await fetch(open.url + route, { method: 'POST', body, headers })).status;
    expect([
      await statusOf('/pipelines/same/run', photo),
      await statusOf('/pipelines/same/run', photo, { accept: WIRE_TYPE }),
      await statusOf('/v2/models/same/infer', infer(false)),
      await statusOf('/v2/models/same/infer', infer(true)),
    ]).toEqual([413, 200, 413, 200]);
  });

  test('brackets in a string are not nesting', async () => {
    const note = '\\"[[[[[[[[';
    expect((await open.run('means', { photo: half, note })).outputs.note).toBe(note);
  });

  test('a body is refused by its length, before it is sent', async () => {
    expect(await announce(open, { 'content-length': 200_001 }).status).toBe(413);
  });

  test('the bodies in hand are bounded together, and one that never comes is given up', async () => {
    const uploads = [1, 2].map(() => announce(open, { 'content-length': 200_000, 'x-timeout-ms': 3000 }));
    for (const { pending } of uploads) pending.write(Buffer.alloc(199_000));
    expect((await Promise.all(uploads.map(({ status }) => status))).sort()).toEqual([429, 504]);
    expect((await open.run('means', new Uint8Array(200_000))).status).toBe(400);
  });
});
