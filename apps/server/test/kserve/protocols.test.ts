import { once } from 'node:events';
import { connect } from 'node:http2';
import { connect as connectSocket } from 'node:net';
import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacking } from '../../../../test/support/paths';
import { seeded } from '../../../../test/support/random';
import { serve, TOKEN } from './setting';
import { call, encode, frame, open } from './wire';

const [OK, INVALID, LATE, NOT_FOUND, EXHAUSTED, UNIMPLEMENTED, UNAUTHENTICATED] = [0, 3, 4, 5, 8, 12, 16];
const LIMITS = '--max-body-mb 1 --max-held-mb 2 --max-tensor-mb 1 --max-values 20000 --max-queue 2 --concurrency 1';

let server: Awaited<ReturnType<typeof serve>>;
let session: ReturnType<typeof connect>;
beforeAll(async () => {
  server = await serve(['tiny', 'echo'], LIMITS.split(' '));
  session = connect(`http://${server.grpc}`);
});
afterAll(async () => {
  session.destroy();
  await server.end();
});

const send = (path, body?, headers = {}) =>
  fetch(`${server.url}/v2${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    body,
  });
const input = (name, datatype, shape, data?) => ({ name, datatype, shape, data });
const sendJson = (model, request) => send(`/models/${model}/infer`, JSON.stringify(request));
const sendBinary = (model, request, ...parts) => {
  const header = Buffer.from(JSON.stringify(request));
  return send(`/models/${model}/infer`, Buffer.concat([header, ...parts]), {
    'inference-header-content-length': String(header.length),
  });
};
const echo = async (given) => {
  const body = await (await sendJson('echo', { inputs: [given], outputs: [{ name: given.name }] })).json();
  return body.outputs?.[0] ?? body;
};
const bytesOf = (array) => new Uint8Array(array.buffer);
const floats = (...values) => bytesOf(Float32Array.from(values));

describe('REST', () => {
  test('answers with the id, the version and flat data', async () => {
    const response = await sendJson('tiny.affine/versions/1', {
      id: 'a',
      inputs: [input('x', 'FP32', [1, 3], [[1, 2, 3]])],
    });
    expect(await response.json()).toEqual({
      model_name: 'tiny.affine',
      model_version: '1',
      id: 'a',
      outputs: [input('y', 'FP32', [1, 3], [3, 5, 7])],
    });
    const id = response.headers.get('x-request-id');
    expect(await server.logged((line) => line.id === id)).toMatchObject({ protocol: 'kserve-rest', pipeline: 'tiny' });
  });

  test("a pipeline's metadata has the types and shapes of its model", async () => {
    const { platform, inputs, outputs } = await (await send('/models/tiny')).json();
    expect([platform, inputs[0], outputs[1]]).toEqual([
      'inferloom_cpu',
      input('x', 'FP32', [-1, 3]),
      input('int64', 'INT64', [-1]),
    ]);
  });

  test('P14: int64 is exact, or refused with both types', async () => {
    const body = '{"inputs":[{"name":"x","datatype":"INT64","shape":[2],"data":[9007199254740993,1]}]}';
    expect(await (await send('/models/int64/infer', body)).text()).toContain('"data":[9007199254740993,1]');
    const widened = await sendJson('int64', { inputs: [input('x', 'INT32', [1], [-7])] });
    expect((await widened.json()).outputs).toEqual([input('y', 'INT64', [1], [-7])]);
    const { error } = await (await sendJson('int64', { inputs: [input('x', 'FP32', [1], [0.5])] })).json();
    expect(error).toMatch(/"x".*float32.*int64/s);
  });

  test('O2: an empty binary output has a size of 0', async () => {
    const request = {
      inputs: [{ ...input('x', 'FP32', [0, 3]), parameters: { binary_data_size: 0 } }],
      parameters: { binary_data_output: true },
    };
    const { outputs } = await (await sendBinary('affine', request)).json();
    expect(outputs).toEqual([{ ...input('y', 'FP32', [0, 3]), parameters: { binary_data_size: 0 } }]);
  });

  test('binary parts may be unaligned and unsized, and an output may stay in JSON', async () => {
    for (const id of ['', 'a', 'ab', 'abc']) {
      const request = {
        id,
        inputs: [input('bool', 'BOOL', [2]), input('x', 'FP32', [1, 3]), input('float16', 'FP16', [1])],
        parameters: { binary_data_output: true },
        outputs: [{ name: 'float16' }, { name: 'bool', parameters: { binary_data: false } }, { name: 'y' }],
      };
      const oneAndAHalf = Buffer.from([0x00, 0x3e]);
      const response = await sendBinary('tiny', request, Buffer.from([0, 1]), floats(1, 2, 3), oneAndAHalf);
      const body = Buffer.from(await response.arrayBuffer());
      const length = Number(response.headers.get('inference-header-content-length'));
      expect(JSON.parse(String(body.subarray(0, length))).outputs[1].data).toEqual([false, true]);
      expect(body.subarray(length)).toEqual(Buffer.concat([oneAndAHalf, floats(3, 5, 7)]));
    }
  });

  test.each([
    input('number', 'FP64', [1], [0.1]),
    input('text', 'BYTES', [1], ['Zoë']),
    input('flag', 'BOOL', [1], [false]),
    input('vector', 'FP32', [2], [0.5, 2]),
    input('numbers', 'FP64', [0], []),
    input('json', 'BYTES', [1], ['{"a":[1,null]}']),
    input('tensor', 'FP16', [], [1.5]),
    input('image', 'UINT8', [1, 2, 3], [1, 2, 3, 4, 5, 6]),
    input('images', 'UINT8', [2, 1, 1, 3], [1, 2, 3, 4, 5, 6]),
  ])('an input of the kind $name comes back as it went', async (given) => {
    expect(await echo(given)).toEqual(given);
  });

  test('in JSON a picture is in base64, and never a path or an address', async () => {
    const raw = { width: 1, height: 1, channels: 3 } as const;
    const file = (
      await sharp(Buffer.from([9, 8, 7]), { raw })
        .png()
        .toBuffer()
    ).toString('base64');
    for (const form of [file, { b64: file }, `data:image/png;base64,${file}`])
      expect(await echo(input('image', 'BYTES', [1], [form]))).toEqual(input('image', 'UINT8', [1, 1, 3], [9, 8, 7]));
    for (const place of ['blank.jpg', `${server.url}/v2/health/live`])
      expect((await echo(input('image', 'BYTES', [1], [place]))).error).toContain('reads no path');
  });

  test.each([
    [400, 'needs 3 elements', [input('x', 'FP32', [1, 3], [1])]],
    [400, 'Did you mean "FP32"?', [input('x', 'fp32', [1, 3], [1, 2, 3])]],
    [400, 'shape is not valid', [input('x', 'FP32', [-1, 3], [1, 2, 3])]],
    [400, 'uint8 cannot hold', [input('x', 'UINT8', [1, 3], [1, 2, 256])]],
    [400, 'there twice', Array(2).fill(input('x', 'FP32', [0, 3], []))],
    [400, 'is missing', []],
    [400, 'not supported', [{ ...input('x', 'FP32', [1, 3]), parameters: { shared_memory_region: 'a' } }]],
    [413, '--max-tensor-mb', [input('x', 'FP32', [2 ** 40, 0], [])]],
    [413, '--max-tensor-mb', [input('x', 'UINT8', [100_000, 3], [])]],
  ])('refuses with %i: %s', async (status, text, inputs) => {
    const response = await sendJson('affine', { inputs });
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(text)]);
  });
});

const affine = (rows) => ({
  modelName: 'affine',
  inputs: [{ name: 'x', datatype: 'FP32', shape: [BigInt(rows), 3n] }],
  rawInputContents: [bytesOf(new Float32Array(rows * 3))],
});
const waiting = (ms) =>
  frame(
    encode({
      modelName: 'echo',
      inputs: [{ name: 'wait', datatype: 'FP64', shape: [1n], contents: { doubles: [ms] } }],
    }),
  );
const loggedAs = (id) => server.logged((line) => line.id === id);

describe('gRPC', () => {
  test('answers, and logs and counts the call under its id', async () => {
    const { code, response, headers } = await call(session, frame(encode(affine(1))), { 'x-request-id': 'mine' });
    expect([code, headers['x-request-id'], [...response.rawOutputContents[0]]]).toEqual([
      OK,
      'mine',
      [...floats(1, 1, 1)],
    ]);
    expect(await loggedAs('mine')).toMatchObject({ protocol: 'kserve-grpc', method: 'infer', status: 200 });
    const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(await metrics.text()).toMatch(/requests_total\{.*"kserve-grpc".*status="200"\} 1/);
  });

  test('refuses a token or a size before the message has come, and closes the stream', async () => {
    const anonymous = open(session, { authorization: 'Bearer wrong' });
    const closed = once(anonymous.stream, 'close');
    expect((await anonymous.answer).code).toBe(UNAUTHENTICATED);
    await closed;
    const large = open(session);
    large.stream.write(frame(new Uint8Array(), { length: 2 ** 32 - 1 }));
    expect(await large.answer).toMatchObject({ code: EXHAUSTED, message: expect.stringContaining('--max-body-mb') });
    large.stream.close();
  });

  test('holds only so many bytes, and frees those of a client that has gone', async () => {
    const ids = ['a', 'b', 'c'].map((id) => `stalled-${id}`);
    const stalled = ids.map((id) => open(session, { 'x-request-id': id }));
    const part = frame(new Uint8Array(900_000), { length: 1e6 });
    for (const { stream, answer } of stalled)
      await Promise.race([answer, new Promise((sent) => stream.write(part, sent))]);
    const refused = await Promise.any(stalled.map(({ answer }) => answer));
    expect(refused).toMatchObject({ code: EXHAUSTED, headers: { 'grpc-retry-pushback-ms': '1000' } });
    for (const { stream } of stalled) stream.destroy();
    expect((await Promise.all(ids.map(loggedAs))).map(({ status }) => status).sort()).toEqual([429, 499, 499]);
    expect((await call(session, frame(encode(affine(1))))).code).toBe(OK);
  });

  const gzipped = (bytes) => frame(gzipSync(bytes), { isCompressed: true });
  test.each([
    [EXHAUSTED, '--max-body-mb', gzipped(new Uint8Array(20e6)), { 'grpc-encoding': 'gzip' }],
    [EXHAUSTED, '--max-values', frame(Buffer.alloc(10_000, Buffer.from([0x2a, 0]))), {}],
    [EXHAUSTED, '--max-values', frame(encode({ inputs: [{ contents: { int64s: Array(30_000).fill(0n) } }] })), {}],
    [INVALID, 'wrong type', frame(Buffer.from([0x28, 0])), {}],
    [INVALID, 'not valid', frame(Buffer.from([0x0a, 1, 0xff])), {}],
    [INVALID, 'encoding', gzipped(encode(affine(1))), { 'grpc-encoding': 'snappy' }],
    [INVALID, 'cut off', frame(encode(affine(1))).subarray(0, 20), {}],
    [INVALID, 'more than one', Buffer.concat([waiting(0), waiting(0)]), {}],
    [INVALID, 'grpc-timeout', waiting(0), { 'grpc-timeout': 'soon' }],
    [INVALID, 'is 12 bytes', frame(encode({ ...affine(1), rawInputContents: [floats(1)] })), {}],
    [NOT_FOUND, '"Zoë"', frame(encode({ modelName: 'Zoë' })), {}],
    [UNIMPLEMENTED, 'no such method', waiting(0), { ':path': '/inference.GRPCInferenceService/ModelStreamInfer' }],
    [LATE, 'within 20 ms', waiting(600_000), { 'grpc-timeout': '20m' }],
  ])('refuses with %i: %s', async (code, text, body, headers) => {
    expect(await call(session, body, headers)).toMatchObject({ code, message: expect.stringContaining(text) });
  });

  test('a full queue is RESOURCE_EXHAUSTED', async () => {
    const answers = await Promise.all(Array.from({ length: 8 }, () => call(session, waiting(100))));
    expect(new Set(answers.map(({ code }) => code))).toEqual(new Set([OK, EXHAUSTED]));
  });
});

describe('damaged requests are never a fault of the server', { timeout: 300_000 }, () => {
  const random = seeded(7);
  const rounds = lacking('slow') ? 100 : 2000;
  const pick = (list) => list[Math.floor(random() * list.length)];
  const NAMES = ['tensor', 'number', 'text', 'flag', 'vector', 'numbers', 'json', 'image', 'images', '__proto__'];
  const DATATYPES = ['BOOL', 'UINT8', 'INT16', 'INT64', 'UINT64', 'FP16', 'FP32', 'FP64', 'BYTES', 'BYTES'];
  const SHAPES = [[], [0], [1], [1], [2], [1, 2], [1, 1, 1], [0, 1, 1, 3], [0, 0, 3], [2 ** 40, 0], [2 ** 31], [-1]];
  const ODD = [null, true, -1, 0.5, 1e308, '', '{}', '[[', 'AAAA', [], [[1], 2], {}, { b64: '!' }, { toString: 1 }];
  const sometimesOdd = (value) => {
    if (random() < 0.04) return pick(ODD);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(sometimesOdd);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, sometimesOdd(member)]));
  };
  const someBytes = () =>
    pick([[1], [1, 2], [0, 0, 0, 0], [1, 0, 0, 0, 49], [255, 255, 255, 255], Array(8).fill(200), []]);

  test('over REST', async () => {
    const statuses = new Set();
    for (let round = 0; round < rounds; round++) {
      const isBinary = random() < 0.4;
      const data = isBinary ? undefined : Array.from({ length: pick([0, 1, 1, 2]) }, () => pick([1, 1, pick(ODD)]));
      const request = sometimesOdd({
        id: 'a',
        inputs: [{ ...input(pick(NAMES), pick(DATATYPES), pick(SHAPES), data), parameters: {} }],
        parameters: { binary_data_output: random() < 0.5 },
        outputs: pick([[], [{ name: pick(NAMES), parameters: { binary_data: true } }]]),
      });
      const response = await (isBinary
        ? sendBinary('echo', request, Buffer.from(someBytes()))
        : sendJson('echo', request));
      const text = await response.text();
      expect([200, 400, 413], `${JSON.stringify(request)} ${text}`).toContain(response.status);
      statuses.add(response.status);
    }
    expect(statuses.size).toBe(3);
  });

  test('over gRPC', async () => {
    const codes = new Set();
    for (let round = 0; round < rounds; round++) {
      const isRaw = random() < 0.6;
      const contents = isRaw
        ? undefined
        : { floats: [1], int64s: [1n], uints: [300], strings: [Uint8Array.from(someBytes())] };
      const message = encode({
        modelName: 'echo',
        inputs: [{ name: pick(NAMES), datatype: pick(DATATYPES), shape: pick(SHAPES).map(BigInt), contents }],
        rawInputContents: isRaw ? [Uint8Array.from(someBytes())] : [],
      });
      while (random() < 0.3) message[Math.floor(random() * message.length)] = random() * 256;
      const { code, message: text } = await call(session, frame(message));
      expect([OK, INVALID, NOT_FOUND, EXHAUSTED], `${Buffer.from(message).toString('hex')} ${text}`).toContain(code);
      codes.add(code);
    }
    expect(codes.size).toBe(4);
  });
});

test('SIGTERM sends GOAWAY, answers the call in flight, and waits for no idle connection', async () => {
  const [host, port] = server.grpc.split(':');
  const silent = connectSocket({ host, port: Number(port), allowHalfOpen: true }).resume();
  const ended = once(silent, 'end');
  const [goaway, answer] = [once(session, 'goaway'), call(session, waiting(500))];
  // Calls arrive in order, so the first is in flight when this one is answered.
  await call(session, frame(encode(affine(1))));
  const exited = server.stop();
  expect((await goaway)[0]).toBe(0);
  await ended;
  expect((await answer).code).toBe(OK);
  expect(await exited).toBe(0);
  silent.destroy();
});
