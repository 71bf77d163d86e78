import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import sharp from 'sharp';
import { startServer } from '../../support/serve';
import { FILES, PAIRS } from './models';
import { Network } from './network';
import { configOf, pixelsOf, SIDE } from './pipeline.js';

export const PATIENTLY = { timeout: 50_000, intervals: [20] };

const pngOf = (number) => sharp(pixelsOf(number), { raw: { width: SIDE, height: SIDE, channels: 4 } }).png();

/** Serves /ANYTHING/FILE, so that a trial can have addresses that no cache has seen. */
async function serveFiles() {
  const server = createServer(async ({ url }, response) => {
    const name = url.replace(/^\/[^/]+\//, '');
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.end(FILES[name] ?? (await pngOf(Number.parseInt(name, 10)).toBuffer()));
  });
  // A connection that it closed of its own accord would be a fault that no trial asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

function starterOfServer(folder, [means, affine]) {
  for (const name of [means, affine]) writeFileSync(join(folder, name), FILES[name]);
  const modules = [fileURLToPath(new URL('./node-worker.js', import.meta.url))];
  const config = { ...configOf({ means, affine }, { runOn: 'server' }), modules };
  writeFileSync(join(folder, 'chaos.json'), JSON.stringify(config));
  const flags = ['-c', 'chaos.json', '--offload-only', '--workers', '1', '--threads', '1', '--cors', '*'];
  return () => startServer(flags, { cwd: folder });
}

/** All that is outside the page or the process under trial: the files' host, `inferloom serve`, and the network to them. */
export async function setStage({ fault, pair = 'onnx', config, options, losesServer }) {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-chaos-'));
  const cache = join(folder, 'cache');
  mkdirSync(cache);
  const [network, files] = [new Network(), await serveFiles()];
  const filesOrigin = await network.route(() => `http://127.0.0.1:${files.address().port}`);
  const start = config?.runOn && starterOfServer(folder, PAIRS[pair]);
  let server = await start?.();
  let isServerLost = false;
  const url = server && (await network.route(() => (isServerLost ? undefined : server.url)));
  let [burnt, striking] = [0, undefined];

  const commands = {
    arm({ manner, fuse, delayMs }) {
      [burnt, striking] = [0, undefined];
      isServerLost = losesServer;
      if (isServerLost) network.hangUpOn(url);
      network.isMoment = () => ++burnt === fuse;
      network.onStrike = () => {
        if (fault === 'network') striking = Promise.resolve(network.fail(manner));
        else striking = sleep(delayMs).then(() => server.stop(manner));
      };
    },
    async disarm() {
      network.isMoment = () => false;
      await striking;
      return { burnt, struck: striking !== undefined };
    },
    async mend() {
      network.mend();
      if (fault === 'server' && striking) server = await start();
    },
    isStalled: () => network.state === 'stall',
    stalledRequests: () => network.stalledRequests,
  };

  return {
    cache,
    network,
    ask: async (command, argument) => commands[command](argument),
    /** Where a trial finds things. Only the first model is pinned, since the two kinds are cached at different times. */
    addresses() {
      isServerLost = false;
      const base = `${filesOrigin}/${randomUUID()}`;
      const [means, affine] = PAIRS[pair];
      const sha256 = createHash('sha256').update(FILES[means]).digest('hex');
      return {
        models: { means: { source: `${base}/${means}`, sha256 }, affine: `${base}/${affine}` },
        pictures: fault === 'network' ? base : undefined,
        options: { ...options, server: url && { ...options.server, url } },
      };
    },
    /** The server has let go of every request whose client went. */
    async audit() {
      if (!server) return;
      const inHand = async () =>
        (await (await fetch(`${server.url}/metrics`)).text()).match(/^inferloom_(running|waiting){.*/gm);
      await expect.poll(async () => (await inHand()).filter((line) => !line.endsWith(' 0')), PATIENTLY).toEqual([]);
      expect(server.stderr()).toBe('');
    },
    async close() {
      network.close();
      files.closeAllConnections();
      files.close();
      await server?.stop('SIGKILL');
      rmSync(folder, { recursive: true });
    },
  };
}
