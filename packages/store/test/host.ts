import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

export const digest = (content, algorithm = 'sha256') => createHash(algorithm).update(content).digest('hex');

/**
 * A host of files on loopback, with ETags and ranges, that also answers as the hub does for the repository o/r.
 * `files` are by path. Each function in `faults` answers one request, unless it gives false.
 */
export async function startHost(files = {}) {
  const commits = new Map();
  const host = {
    url: '',
    files,
    faults: [],
    requests: [],
    hasApi: true,
    hasRanges: true,
    isGated: false,
    /** The headers that name a file's version. */
    validators: (content) => ({ etag: `"${digest(content)}"` }),
    /** Moves `main` to a commit with these files. */
    push(tree) {
      const sha = digest(`${commits.size}`, 'sha1');
      commits.set(sha, { sha, tree }).set('main', { sha, tree });
      return sha;
    },
    /** The names of the files whose content was asked for since the last call. */
    downloads: () =>
      host.requests
        .splice(0)
        .filter(({ method, url }) => method === 'GET' && !url.startsWith('/api/'))
        .map(({ url }) => url.split('/').at(-1)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };

  function send({ headers }, response, content, more = {}) {
    if (content === undefined) return response.writeHead(404, { 'x-error-code': 'EntryNotFound' }).end();
    const whole = Buffer.from(content);
    const [, first = 0, last] = (host.hasRanges && /^bytes=(\d+)-(\d*)$/.exec(headers.range)) || [];
    const [from, end] = [Number(first), Math.min(last ? Number(last) + 1 : Infinity, whole.length)];
    if (from && from >= whole.length) return response.writeHead(416).end();
    const range = from || last ? { 'content-range': `bytes ${from}-${end - 1}/${whole.length}` } : {};
    const all = { ...host.validators(whole), ...range, ...more, 'content-length': end - from };
    response.writeHead(from || last ? 206 : 200, all);
    const { dropAfter } = response;
    if (dropAfter) response.write(whole.subarray(from, from + dropAfter), () => response.socket.end());
    else response.end(whole.subarray(from, end));
  }

  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    host.requests.push({ method, url, headers });
    response.setHeader('access-control-allow-origin', '*').setHeader('access-control-expose-headers', 'etag');
    // Like most hosts of files, it takes no preflight.
    if (method === 'OPTIONS') return response.writeHead(403).end();
    if (host.faults.shift()?.(response, request)) return;
    const path = decodeURIComponent(url.split('?')[0]);
    const [, asked] = /^\/api\/models\/o\/r\/revision\/(.+)/.exec(path) ?? [];
    const [, revision = asked, name] = /^\/o\/r\/resolve\/([^/]+)\/(.+)/.exec(path) ?? [];
    if (!revision || (asked && !host.hasApi)) return send(request, response, host.files[path]);
    if (!commits.has(revision)) return response.writeHead(404, { 'x-error-code': 'RevisionNotFound' }).end();
    const { sha, tree } = commits.get(revision);
    if (asked)
      return response.end(JSON.stringify({ sha, siblings: Object.keys(tree).map((rfilename) => ({ rfilename })) }));
    if (host.isGated && !headers.authorization) return response.writeHead(401, { 'x-error-code': 'GatedRepo' }).end();
    send(request, response, tree[name], { 'x-repo-commit': sha });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  host.url = `http://127.0.0.1:${server.address().port}`;
  return host;
}

export const pass = () => false;
export const hangUp = (response) => response.destroy();
export const refuse =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end();
export const dropAfter = (bytes) => (response) => !Object.assign(response, { dropAfter: bytes });
export const always = (fault) => Array(100).fill(fault);
