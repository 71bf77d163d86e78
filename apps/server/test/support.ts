import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { afterAll, vi } from 'vitest';
import { startServer } from '../../../test/support/serve';
import { tinyModels } from '../../../test/support/tiny-models';

const running = (model, input = 'tensor') => ({
  inputs: { x: input },
  models: { net: model },
  steps: { y: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } } },
  outputs: { y: 'y.output' },
});

export const CONFIGS = {
  affine: running('affine.onnx'),
  int64: running('echo-int64.onnx'),
  means: {
    inputs: { photo: 'image', 'note?': 'string' },
    models: { net: 'means.onnx' },
    steps: {
      pixels: { use: 'image.toTensor', with: { model: 'net', mean: 0, scale: 1 }, in: { image: 'photo' } },
      means: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
    },
    outputs: { means: 'means.output', width: 'photo.width', note: 'note' },
  },
  sizes: {
    inputs: { 'photos?': 'image[]', 'rows?': 'tensor' },
    steps: {
      widths: { forEach: 'photos', steps: {}, outputs: { width: 'item.width' } },
      shapes: { forEach: 'rows', steps: {}, outputs: { shape: 'item.shape' } },
    },
    outputs: { widths: 'widths', shapes: 'shapes' },
  },
  obey: {
    modules: [fileURLToPath(new URL('./steps.js', import.meta.url))],
    inputs: { order: 'json' },
    steps: { done: { use: 'test.obey', in: { order: 'order' } } },
    outputs: { tag: 'done.tag' },
  },
};

/** A folder with the tiny models and the configs above, and servers that end with the test file. */
export function workshop() {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-server-'));
  const path = (name) => join(folder, name);
  const write = (name, content = '') => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(tinyModels())) write(name, content);
  for (const [name, config] of Object.entries(CONFIGS)) write(`${name}.json`, JSON.stringify(config));
  const servers = [];
  afterAll(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    rmSync(folder, { recursive: true });
  });
  const lines = (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8').trim().split('\n') : []);
  return {
    folder,
    path,
    write,
    lines,
    async serve(flags, env) {
      const server = await startServer(Array.isArray(flags) ? flags : flags.split(' '), { cwd: folder, env });
      servers.push(server);
      const run = async (name, body, { headers, ...init } = {}) => {
        const isPlain = Object.getPrototypeOf(body) === Object.prototype;
        const response = await fetch(`${server.url}/pipelines/${name}/run`, {
          method: 'POST',
          body: isPlain ? JSON.stringify(body) : body,
          headers: { ...(isPlain && { 'content-type': 'application/json' }), ...headers },
          duplex: 'half',
          ...init,
        });
        const text = await response.text();
        return { status: response.status, headers: response.headers, text, ...JSON.parse(text) };
      };
      const get = async (route, init) => (await fetch(server.url + route, init)).json();
      return { ...server, run, get };
    },
  };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** One colour all over: red 200, green 100, blue 50. */
export const swatch = (width, height = width) =>
  sharp({ create: { width, height, channels: 3, background: { r: 200, g: 100, b: 50 } } })
    .png()
    .toBuffer();

/** Sends the headers of a POST, and no body. */
export function announce({ url }, headers) {
  const pending = request(`${url}/pipelines/means/run`, { method: 'POST', headers, agent: false }).on(
    'error',
    () => {},
  );
  pending.flushHeaders();
  return {
    pending,
    status: once(pending, 'response').then(
      ([response]) => response.statusCode,
      () => 'cut',
    ),
  };
}
