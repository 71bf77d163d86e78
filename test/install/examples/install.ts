import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';
import { run, USER_ENV } from '../../support/commands';
import { FACE_MODELS } from '../../support/fixtures';
import { FIXTURES, ROOT } from '../../support/paths';
import { freePort, untilAnswering } from '../../support/ports';

const MODELS = /^(blazeface|face_recognition|echo-picture)/;

/** With BlazeFace on TensorFlow.js and dlib's ResNet on the compiler, this brings in the third engine, ONNX Runtime. */
const WITH_ONNX_RUNTIME = `
inputs: { image: image }
models: { echo: ./echo-picture.onnx }
steps:
  light: { use: image.brightness, in: { image: image } }
  pixel: { use: image.toTensor, with: { size: 1 }, in: { image: image } }
  same: { use: model.run, with: { model: echo }, in: { input: pixel.tensor } }
outputs: { brightness: light.brightness, same: same.output }
`;

/** Copies an example beside the tarball in `folder`, gives it local models in place of the hub's, and installs it. */
export async function installExample(folder: string, name: string) {
  const app = join(folder, 'examples', name);
  await cp(join(ROOT, 'examples', name), app, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  for (const file of await readdir(app, { recursive: true })) {
    if (!/\.[cm]?jsx?$/.test(file)) continue;
    const base = name !== 'next' ? '' : file.endsWith('route.js') ? 'public/' : '/app/';
    const models = JSON.stringify({ detector: `${base}blazeface.json`, embedder: base + FACE_MODELS.embedder });
    await writeFile(join(app, file), (await readFile(join(app, file), 'utf8')).replace('faces()', `faces(${models})`));
  }
  const served = existsSync(join(app, 'public')) ? join(app, 'public') : app;
  for (const file of (await readdir(FIXTURES)).filter((each) => MODELS.test(each)))
    await cp(join(FIXTURES, file), join(served, file));
  await writeFile(join(served, 'light.yaml'), WITH_ONNX_RUNTIME);
  // On a CI machine, Next warns of any build that has no cache folder.
  if (name === 'next') await mkdir(join(app, '.next/cache'), { recursive: true });
  await run(app, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund');
  return app;
}

/** Runs one of an example's scripts that serves it. */
export const script =
  (name: string, ...flags: string[]) =>
  async (app: string) => {
    const port = await freePort();
    const args = ['run', name, '--', ...flags, '--port', String(port)];
    const child = spawn('npm', args, { cwd: app, env: USER_ENV, detached: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const closed = once(child, 'close');
    await untilAnswering(`http://127.0.0.1:${port}/app/`, child).catch(() => Promise.reject(new Error(output)));
    return {
      port,
      output: () => output,
      async stop() {
        // npm does not pass a signal on, so it goes to the group.
        process.kill(-child.pid, 'SIGKILL');
        await closed;
      },
    };
  };

/** Serves a folder of an example under /app/, and nothing elsewhere. */
export const files = (folder: string) => async (app: string) => {
  const serve = sirv(join(app, folder), { dev: true });
  const server = createServer((request, response) => {
    if (!request.url.startsWith('/app/')) return response.writeHead(404).end();
    request.url = request.url.slice('/app'.length);
    serve(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, output: () => '', stop: () => server.close() };
};
