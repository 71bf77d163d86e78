import sharp from 'sharp';
import { expect, test } from 'vitest';
import { cosine } from '../../../test/conformance/helpers.js';
import { BLAZEFACE, DLIB, needs } from '../../../test/support/paths';
import { inOrientation, threeFaces } from '../../../test/support/pictures';
import { workshop } from './support';

const { serve } = workshop();

test('P16: all eight EXIF orientations, uploaded to the server, give the upright face', async (context) => {
  needs(context, 'slow');
  const models = ['--model', `detector=${BLAZEFACE}`, '--model', `embedder=${DLIB}`];
  const server = await serve(['-c', 'faces', ...models, '--workers', '1']);
  const facesIn = async (file) => {
    const form = new FormData();
    form.append('image', new Blob([file]));
    return (await server.run('faces', form)).outputs.faces;
  };
  const portrait = await sharp(await threeFaces())
    .extract({ left: 328, top: 32, width: 160, height: 192 })
    .toBuffer();
  const [upright] = await facesIn(portrait);
  for (let orientation = 1; orientation <= 8; orientation++) {
    const [{ box, embedding }, ...others] = await facesIn(await inOrientation(portrait, orientation));
    expect(others).toEqual([]);
    for (const side of ['x', 'y', 'width', 'height']) expect(Math.abs(box[side] - upright.box[side])).toBeLessThan(2);
    expect(cosine(embedding, upright.embedding)).toBeGreaterThan(0.99);
  }
});
