import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import sirv from 'sirv';
import { FIXTURES, ROOT } from './paths';

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Ways to answer a request for a file. */
const ANSWERS = {
  good: (response, bytes) => response.end(bytes),
  html: (response) => response.setHeader('Content-Type', 'text/html').end('<!DOCTYPE html><title>App</title>'),
  short: (response, bytes) => response.end(bytes.subarray(0, Math.floor(bytes.length * 0.9))),
  changed: (response, bytes) => response.end(bytes.map((byte, i) => (i === bytes.length >> 1 ? byte ^ 1 : byte))),
  dropped: (response, bytes) =>
    response
      .setHeader('Content-Length', bytes.length)
      .write(bytes.subarray(0, bytes.length >> 1), () => setTimeout(() => response.destroy(), 50)),
  stalled: (response, bytes) => response.setHeader('Content-Length', bytes.length).write(bytes.subarray(0, 8)),
  gone: (response) => response.destroy(),
};

/**
 * Serves the repository on loopback, with the fixtures under /fixtures and /cors.
 * /scripted/ID/html,good/FILE gives one answer a request, and the last from then on.
 * /held/ID/PATH answers as PATH does, once /release/ID has been asked for.
 */
export async function startServer({ isolated, cacheable = false }) {
  const files = sirv(ROOT, { dev: true, dotfiles: true, etag: true });
  const asked = new Map();
  const requests: string[] = [];
  const released = new Set();
  const server = createServer(async (request, response) => {
    requests.push(request.url);
    if (isolated) response.setHeaders(new Headers(ISOLATION));
    const [, gate, id, held = ''] = /^\/(held|release)\/([^/]+)(.*)/.exec(request.url) ?? [];
    if (gate === 'release') {
      released.add(id);
      server.emit(`release ${id}`);
      return response.end();
    }
    if (gate && !released.has(id)) await once(server, `release ${id}`);
    if (gate) request.url = held;
    const [, route, ...rest] = request.url.split('/');
    if (route === 'cors') response.setHeader('Access-Control-Allow-Origin', '*');
    if (route === 'cors' || route === 'fixtures') request.url = `/${relative(ROOT, FIXTURES)}/${rest.join('/')}`;
    if (cacheable) response.setHeader('Cache-Control', 'max-age=3600');
    if (route !== 'scripted') return files(request, response);

    const [, script, ...path] = rest;
    const answers = script.split(',');
    const turn = asked.get(request.url) ?? 0;
    asked.set(request.url, turn + 1);
    // A careless server lets browsers keep whatever it sent.
    response.setHeader('Cache-Control', 'max-age=3600');
    ANSWERS[answers[turn] ?? answers.at(-1)](response, await readFile(join(FIXTURES, ...path)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** Every path asked for so far. */
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
