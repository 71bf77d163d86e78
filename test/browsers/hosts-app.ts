import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import sirv from 'sirv';
import { test as base } from '../support/browsers';
import { FIXTURES, ROOT } from '../support/paths';
import { ISOLATION } from '../support/server';

const INDEX = '<!doctype html><title>App</title><link rel="icon" href="data:,">';

/**
 * Serves the built package as an app's host would: every path that it has no file for gets the index page.
 * `missing` matches files to leave out, `policy` is a CSP, and `prelude` runs first in the worker.
 */
async function serveApp({ missing = /$^/, policy = '', prelude = '', isolated = true }) {
  const files = sirv(ROOT, { dev: true });
  const violations: string[] = [];
  const server = createServer(async (request, response) => {
    const { url } = request;
    if (isolated) response.setHeaders(new Headers(ISOLATION));
    if (policy) response.setHeader('Content-Security-Policy', `${policy}; report-uri /violation`);
    const send = (type, body) => response.setHeader('Content-Type', type).end(body);
    if (url === '/violation') {
      const report = (await json(request))['csp-report'];
      violations.push(`${report['effective-directive']} ${report['blocked-uri']}`);
      return response.end();
    }
    if (url.startsWith('/fixtures/')) return response.end(await readFile(join(FIXTURES, url.slice(10))));
    if (url === '/dist/web/default-worker.js')
      return send('text/javascript', `${prelude}\n${await readFile(join(ROOT, url))}`);
    return url.startsWith('/dist/') && !missing.test(url) ? files(request, response) : send('text/html', INDEX);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, origin: `http://127.0.0.1:${server.address().port}`, violations };
}

/** Creates a pipeline of one model in the page, runs it, and gives the result and the backend, or the error. */
async function runModel([file, { rows = 1, ...options }]) {
  const { createPipeline, InferloomError } = await import('/dist/web/index.js');
  const isPicture = file === 'means.onnx';
  const pixels = { use: 'image.toTensor', with: { model: 'net', mean: 0, scale: 1 }, in: { image: 'x' } };
  const net = { use: 'model.run', with: { model: 'net' }, in: { input: isPicture ? 'pixels.tensor' : 'x' } };
  const config = {
    inputs: { x: isPicture ? 'image' : 'tensor' },
    models: { net: `/fixtures/${file}` },
    steps: isPicture ? { pixels, net } : { net },
    outputs: { y: 'net.output' },
  };
  try {
    const pipeline = await createPipeline(config, { backend: 'wasm', threads: 2, ...options });
    const data = Float32Array.from({ length: 3 * rows }, (_, i) => 3 + 2 * (i % 3));
    const { y } = await pipeline.run({
      x: isPicture ? '/fixtures/blank.png' : { dtype: 'float32', shape: [rows, 3], data },
    });
    await pipeline.dispose();
    return { y: [...y.data.subarray(-3)], ...pipeline.backend.models.net };
  } catch (error) {
    return { isOurs: error instanceof InferloomError, code: error.code, message: error.message };
  }
}

/** A model for each engine, with its right result. */
export const MODELS = [
  { engine: 'compiled', file: 'means.onnx', y: [0x80, 0x90, 0xa0] },
  { engine: 'onnxruntime-web', file: 'affine.onnx', y: [7, 11, 15] },
  { engine: 'tfjs', file: 'graph/model.json', y: [34.5, 0] },
];

/** A `prelude` that makes the worker fail as some iPhones do. */
export const REFUSE_SHARED_MEMORY = `WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, [limits]) {
    if (limits.shared) throw new RangeError('Out of memory');
    return new Memory(limits);
  },
});`;

export const test = base.extend({
  async openApp({ page }, use) {
    const servers = [];
    await use(async (settings) => {
      const { server, origin, violations } = await serveApp(settings);
      servers.push(server);
      await page.goto(origin);
      return { origin, violations, run: (file, options = {}) => page.evaluate(runModel, [file, options]) };
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});
