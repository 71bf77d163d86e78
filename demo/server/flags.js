import { parseArgs } from 'node:util';
import { isRemote } from './local-models.js';

export const USAGE = `Usage: npm run demo -- [options]

  --model NAME=SOURCE   replace the detector, embedder, mesh, objects or segmenter with a path, URL or hf: name (repeatable)
  --mirror FOLDER|URL   read models from a folder made by "inferloom pull", in place of the hub
  --server URL          embed on this "inferloom serve", in place of the demo's own
  --port N              the first port to try (default: 4173)
  --build FOLDER        write the static site there, and serve nothing`;

const OPTIONS = {
  model: { type: 'string', multiple: true, default: [] },
  mirror: { type: 'string' },
  server: { type: 'string' },
  port: { type: 'string', default: '4173' },
  build: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
};

function readModel(pair) {
  const [, name, source] = /^(detector|embedder|mesh|objects|segmenter)=(.+)$/s.exec(pair) ?? [];
  if (!source)
    throw new Error(`--model ${pair}: write detector=SOURCE, or the same for embedder, mesh, objects or segmenter.`);
  return [name, source];
}

export function readFlags(args) {
  try {
    const { model, mirror, server, port, build, help } = parseArgs({ args, options: OPTIONS }).values;
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`--port ${port}: write a number up to 65535.`);
    if (server !== undefined && !/^https?:\/\/./i.test(server))
      throw new Error(`--server ${server}: write it as http://localhost:8080.`);
    const models = model.map(readModel);
    // A local model is served with all the files beside it, which is no way to publish one.
    if (build && !models.every(([, source]) => isRemote(source)))
      throw new Error('--build takes no local model. Give a URL or an hf: name, with or without --mirror.');
    return { models, mirror, server, port: Number(port), build, help };
  } catch (cause) {
    throw new Error(`${cause.message}\n\n${USAGE}`, { cause });
  }
}
