// `useSsl`, and images and boxes over both of the second generation's protocols.
import { readFileSync } from 'node:fs';
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import sharp from 'sharp';
import { beforeEach, expect, test } from 'vitest';
import { makeCertificate } from '../../../../test/support/certificate';
import { lacking, needs } from '../../../../test/support/paths';
import { startServer } from '../../../../test/support/serve';
import { EntriesSchema } from '../src/server/second/data_pb';
import { box, gradient } from './oracle/vision/cases.js';
import { LOGGING, newUser } from './serving';

const { home, write, serve, list } = newUser();
beforeEach((context) => needs(context, 'slow', 'openssl'));
const { send, call, cert, key } = lacking('slow', 'openssl') ? {} : makeCertificate(home);

const SSL = { useSsl: true, sslCertificatePath: 'server.crt', sslKeyPath: 'server.key' };
const pipeline = { steps: [{ '@type': 'DRAW_BOUNDING_BOX', color: 'red' }] };
const topEdge = async (png) => [
  ...(await sharp(png).extract({ left: 4, top: 2, width: 1, height: 1 }).raw().toBuffer()),
];

test('konduit serve takes the files of the config, for gRPC', async () => {
  const { grpc } = await serve({ ...SSL, protocol: 'GRPC', pipeline });
  const png = Buffer.from((await gradient(8, 8))['@ImageData'], 'base64');
  const boxes = { case: 'box', value: { items: [{ x1: 0.25, x2: 1, y1: 0.25, y2: 1, byCorners: true }] } };
  const items = {
    frame: { content: { case: 'picture', value: { format: 'PNG', chunks: [png] } } },
    boxes: { content: { case: 'list', value: { of: boxes } } },
  };
  const message = toBinary(EntriesSchema, create(EntriesSchema, { items }));
  const response = fromBinary(EntriesSchema, await call(grpc, '/ai.konduit.serving.Inference/predict', message));
  expect(await topEdge(response.items.frame.content.value.chunks[0])).toEqual([255, 0, 0]);
  expect(await list()).toMatchObject([{ URL: grpc }]);
});

test('inferloom serve finds them beside any of its configs', async (context) => {
  write({
    'draw.json': JSON.stringify({ pipeline }),
    'safe/safe.json': JSON.stringify({ ...SSL, sslKeyPath: 'own.key', pipeline }),
  });
  write({ 'safe/own.key': readFileSync(key), 'safe/server.crt': readFileSync(cert) });
  const server = await startServer(['-c', 'draw.json', '-c', 'safe/safe.json', '--workers', '1'], { cwd: home });
  context.onTestFinished(() => server.stop());
  const { text } = await send(`${server.url}/predict`, { frame: await gradient(8, 8), cat: box(0.25, 1, 0.25, 1) });
  expect(await topEdge(Buffer.from(JSON.parse(text).frame['@ImageData'], 'base64'))).toEqual([255, 0, 0]);
});

test('a reload cannot bring useSsl to a plain port', async () => {
  write({ 'plain.json': `{"pipeline":${LOGGING}}` });
  const { child, logged } = await serve('plain.json');
  write({ 'plain.json': JSON.stringify({ ...SSL, pipeline }) });
  child.kill('SIGHUP');
  expect((await logged('reload-failed')).message).toContain('open without TLS');
});
