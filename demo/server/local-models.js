import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream';

/** A folder stands for the first of these that it holds, as it does in Node. */
const MAIN_FILES = ['model.safetensors', 'model.onnx', 'model.json'];
const MANIFEST = 'inferloom-mirror.json';
/** Where the page finds the demo's own server. */
export const EMBEDDING_PATH = 'inferloom';

export const isRemote = (source) => /^(hf|https?):/i.test(source);
const isFile = (path) => existsSync(path) && statSync(path).isFile();
const encodePath = (path) => path.split(/[\\/]/).map(encodeURIComponent).join('/');

/** The page's settings, and the local files that they name, by address. */
export function localModels({ models, mirror, server }, cwd) {
  const files = new Map();

  function share(folder, address, recursive) {
    for (const name of readdirSync(folder, { recursive })) {
      if (!/(^|[\\/])\./.test(name)) files.set(`/${address}/${encodePath(name)}`, join(folder, name));
    }
    return address;
  }

  function shareModel(name, source) {
    const given = resolve(cwd, source);
    const path = [given, ...MAIN_FILES.map((main) => join(given, main))].find(isFile);
    if (!path) throw new Error(`--model ${name}: there is no model at ${given}.`);
    // The page caches a model by its address, so a changed file needs a new one.
    const version = createHash('sha256')
      .update(`${statSync(path).mtimeMs} ${path}`)
      .digest('hex')
      .slice(0, 12);
    const address = `${share(dirname(path), `models/${version}`, false)}/${encodePath(basename(path))}`;
    if (name !== 'embedder') return address;
    // It may be left to the server, and the page then needs a hash to tell that theirs is the same.
    return { source: address, sha256: createHash('sha256').update(readFileSync(path)).digest('hex') };
  }

  function shareMirror(folder) {
    if (isFile(join(folder, MANIFEST))) return share(folder, 'mirror', true);
    throw new Error(`--mirror: ${folder} has no ${MANIFEST}. Make it with "inferloom pull".`);
  }

  const settings = {
    models: Object.fromEntries(
      models.map(([name, source]) => [name, isRemote(source) ? source : shareModel(name, source)]),
    ),
    mirror: mirror === undefined || isRemote(mirror) ? mirror : shareMirror(resolve(cwd, mirror)),
    server: { url: server ?? EMBEDDING_PATH },
  };
  return { settings, files };
}

/** A Vite plugin that serves those. A request is looked up in the list, and never becomes a path. */
export function serveModels({ settings, files }) {
  function answer(request, response, next) {
    const [address] = request.url.split('?');
    if (address === '/settings.json') {
      response.writeHead(200, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' });
      return response.end(JSON.stringify(settings));
    }
    const path = files.get(address);
    if (!path || !isFile(path)) return next();
    response.writeHead(200, { 'Content-Type': 'application/octet-stream', 'Content-Length': statSync(path).size });
    // The page reports a download that broke off.
    pipeline(createReadStream(path), response, () => {});
  }

  return { name: 'local-models', configurePreviewServer: (server) => void server.middlewares.use(answer) };
}
