// The models and the requests, which both servers get byte for byte.

import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { writeOnnx } from '../../packages/formats/src/onnx/write';
import { readModel } from '../../packages/formats/src/read-model';
import { unpackWeights } from '../../packages/graph/src/passes/unpack-weights';
import { oneModel } from '../../test/conformance/helpers.js';
import { DLIB, ROOT, SFACE } from '../../test/support/paths';
import { threeFaces } from '../../test/support/pictures';
import { tinyModels } from '../../test/support/tiny-models';

export const FOLDER = join(ROOT, '.cache/bench-server');
export const FILES = {
  detector: join(FOLDER, 'yunet.onnx'),
  embedder: join(FOLDER, 'embedder.onnx'),
  /** The same network with float weights, on which the peer is fastest. */
  peerEmbedder: join(FOLDER, 'peer-embedder.onnx'),
  affine: join(FOLDER, 'affine.onnx'),
  affineConfig: join(FOLDER, 'affine.json'),
  photo: join(FOLDER, 'photo.jpg'),
  photoForKserve: join(FOLDER, 'photo-kserve.json'),
  row: join(FOLDER, 'row.json'),
  rowForKserve: join(FOLDER, 'row-kserve.json'),
};

/** The model as ONNX, with its size freed and its weights no longer inputs, as someone who knows ONNX would have it. */
async function asOnnx(path: string, needs: object): Promise<Uint8Array> {
  const beside = (name: string) => readFile(join(dirname(path), name));
  const { runnable } = await readModel({ address: path, bytes: await readFile(path), beside }, needs);
  return writeOnnx(unpackWeights(runnable.graph));
}

export async function writeFiles(yunet: string, embedder: string): Promise<void> {
  const photo = await sharp(await threeFaces())
    .jpeg({ quality: 90 })
    .toBuffer();
  const forKserve = (input: object): string => JSON.stringify({ inputs: [input] });
  const contents = {
    detector: await asOnnx(yunet, { anySize: 'cls_8' }),
    embedder: embedder === 'sface' ? await readFile(SFACE) : await asOnnx(DLIB, {}),
    peerEmbedder: await asOnnx(embedder === 'sface' ? SFACE : DLIB, {}),
    affine: tinyModels()['affine.onnx'],
    affineConfig: JSON.stringify(oneModel('affine.onnx')),
    photo,
    photoForKserve: forKserve({ name: 'image', shape: [1], datatype: 'BYTES', data: [photo.toString('base64')] }),
    row: JSON.stringify({ x: [[1, 2, 3]] }),
    rowForKserve: forKserve({ name: 'x', shape: [1, 3], datatype: 'FP32', data: [1, 2, 3] }),
  };
  await mkdir(FOLDER, { recursive: true });
  for (const [name, content] of Object.entries(contents)) await writeFile(FILES[name], content);
}
