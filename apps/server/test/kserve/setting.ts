import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { BLAZEFACE, DLIB, lacking, ROOT, YUNET } from '../../../../test/support/paths';
import { startServer } from '../../../../test/support/serve';
import { tinyModels } from '../../../../test/support/tiny-models';

export const TOKEN = 'a-token-for-tests';

const STEPS = `
import { setTimeout as sleep } from 'node:timers/promises';
import { defineStep, serveSteps } from '${pathToFileURL(join(ROOT, 'dist/node/worker.js'))}';
serveSteps([
  defineStep({
    name: 'test.wait',
    inputs: { ms: 'number' },
    outputs: { ms: 'number' },
    run: ({ ms }, { signal }) => sleep(ms, { ms }, { signal }),
  }),
]);`;

const TYPES = ['int64', 'string', 'bool', 'float16'];
const KINDS = {
  tensor: 'tensor',
  number: 'number',
  text: 'string',
  flag: 'boolean',
  vector: 'vector',
  numbers: 'number[]',
  json: 'json',
  image: 'image',
  images: 'image[]',
};
const each = (names, entry) => Object.fromEntries(names.map(entry));

const CONFIGS = {
  // Has one model of each type, and y = 2x + 1.
  tiny: {
    inputs: each(['x', ...TYPES], (name) => [`${name}?`, 'tensor']),
    models: { affine: './affine.onnx', ...each(TYPES, (type) => [type, `./echo-${type}.onnx`]) },
    steps: {
      doubled: { use: 'model.run', with: { model: 'affine' }, in: { x: 'x' } },
      ...each(TYPES, (type) => [`echo_${type}`, { use: 'model.run', with: { model: type }, in: { x: type } }]),
    },
    outputs: { y: 'doubled.y', ...each(TYPES, (type) => [type, `echo_${type}.y`]) },
  },
  // Gives back whatever it is given.
  echo: {
    modules: ['./steps.mjs'],
    inputs: { 'wait?': 'number', ...each(Object.entries(KINDS), ([name, kind]) => [`${name}?`, kind]) },
    steps: { waited: { use: 'test.wait', in: { ms: 'wait' } } },
    outputs: { wait: 'waited.ms', ...each(Object.keys(KINDS), (name) => [name, name]) },
  },
};

async function facesConfig() {
  const { faces } = await import('../../../../packages/faces/src/preset');
  return faces({ detector: lacking('data') ? BLAZEFACE : YUNET, embedder: DLIB });
}

export const blankPhoto = () =>
  sharp({ create: { width: 160, height: 120, channels: 3, background: '#468' } })
    .jpeg()
    .toBuffer();

/** The real command, with a token and a gRPC port, on some of `tiny`, `echo` and `faces`. */
export async function serve(names: string[], args: string[] = [], env = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'inferloom-kserve-'));
  const models = Object.entries(tinyModels()).filter(([name]) => name.endsWith('.onnx'));
  const files = { ...Object.fromEntries(models), 'steps.mjs': STEPS, 'blank.jpg': await blankPhoto() };
  for (const name of names) files[`${name}.json`] = JSON.stringify(CONFIGS[name] ?? (await facesConfig()));
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const configs = names.flatMap((name) => ['-c', `${name}.json`]);
  const own = ['--grpc-port', '0', '--workers', '1', '--backend', 'cpu', '--token', TOKEN];
  const server = await startServer([...configs, ...own, ...args], { cwd: folder, env });
  return {
    ...server,
    folder,
    async end() {
      await server.stop();
      await rm(folder, { recursive: true });
    },
  };
}
