// What is asked of the files in files/. record.ts stored the answers of commit ba482be, and the tests ask again.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const FILES = fileURLToPath(new URL('files', import.meta.url));

const image = { image: join(FILES, 'probes/enrolled.png') };
const floats = (shape, ...values) => ({ type: 'float32', shape, data: Float32Array.from(values) });
const shards = { rows: floats([2, 1, 3], 1, 2, 3, -4, 0.5, 0) };
const row = { x: floats([1, 3], 1, 2, 3) };

/** By a config's path: its inputs and options. Those named `converted` were written by `inferloom convert`. */
export const CONFIGS = {
  'colours.yaml': [image, { mirror: join(FILES, 'mirror'), cache: false }],
  'rows.json': [{ rows: floats([2, 3], 0, 1, 2, 5, 1, 1) }],
  'ovms/config.json': [shards, { pipeline: 'twice' }],
  'ovms/config.converted.yaml': [shards],
  'konduit/first.json': [row],
  'konduit/first.converted.yaml': [row],
  'konduit/second.yaml': [image],
  'konduit/second.converted.yaml': [image],
};

export async function runConfig({ createPipeline }, name) {
  const [inputs, options] = CONFIGS[name];
  const pipeline = await createPipeline(join(FILES, name), options);
  const outputs = await pipeline.run(inputs).finally(() => pipeline.dispose());
  return JSON.parse(
    JSON.stringify(outputs, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value, Number) : value)),
  );
}

/** Names the probes with the stored gallery, at the thresholds of the stored calibration. Run it in `FILES`. */
export const NAME_PROBES = [
  'run',
  'people.yaml',
  'probes',
  '--json',
  '--gallery',
  'gallery.json',
  '--calibration',
  'calibration.json',
  '--false-match-rate',
  '0.001',
];

export const facesIn = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).outputs.faces[0]);

/** All that a gallery can tell. It refers to nothing outside itself, so that a page can run it too. */
export function describeGallery(gallery, faces) {
  const { space, threshold } = gallery;
  const people = gallery.people();
  const verified = faces.map((face) => people.map(({ name }) => gallery.verify(name, face)));
  return { space, threshold, people, matches: faces.map((face) => gallery.identify(face)), verified };
}
