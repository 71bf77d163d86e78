import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { CLI, DATA, PYTHON } from '../../../../test/support/paths';
import { startServer } from '../../../../test/support/serve';

export const sample = (path: string) => join(DATA, 'konduit', path);
export const LOGGING = '{"steps":[{"@type":"LOGGING"}]}';

/** A user with a home folder of their own, for one file of tests. Their servers end with it. */
export function newUser() {
  const home = mkdtempSync(join(tmpdir(), 'konduit-'));
  const env = { HOME: home, INFERLOOM_PYTHON: PYTHON, KONDUIT_WORKING_DIR: '', KONDUIT_SERVING_PORT: '' };
  const started = [];

  /** Runs `inferloom konduit`, to its end. */
  function konduit(args: string[], { before = [], env: more = {} } = {}) {
    const [program, ...rest] = [...before, process.execPath, CLI, 'konduit', ...args];
    const options = { cwd: home, env: { ...process.env, ...env, ...more }, encoding: 'buffer', maxBuffer: 2 ** 26 };
    return new Promise((resolve) =>
      execFile(program, rest, options, (error, bytes, stderr) =>
        resolve({ status: error?.code ?? 0, bytes, stdout: String(bytes), stderr: String(stderr) }),
      ),
    );
  }

  /** The rows of `list`. */
  async function list(options?) {
    const [names, , ...rows] = (await konduit(['list'], options)).stdout.trim().split('\n');
    const cellsOf = (line) => line.split(/ +/);
    return rows.map((row) => Object.fromEntries(cellsOf(row).map((cell, i) => [cellsOf(names)[i], cell])));
  }

  /** Serves a file or a config in the foreground, on a free port. */
  async function serve(config, args = [], more = {}) {
    const id = `server${started.length}`;
    const text = typeof config === 'string' ? config : JSON.stringify(config);
    const starting = startServer(['serve', '-c', text, '-id', id, '-p', '0', '-i', '1', ...args], {
      command: 'konduit',
      cwd: home,
      env: { ...env, ...more },
    });
    started.push(starting);
    const server = await starting;
    return {
      ...server,
      id,
      port: Number(new URL(server.url ?? `http://${server.grpc}`).port),
      post: poster(server.url),
    };
  }

  function write(files: Record<string, string | Uint8Array>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), content);
    }
  }

  const user = { home, env, konduit, list, serve, write, hasBackground: false };
  afterAll(async () => {
    await Promise.allSettled(started.map(async (server) => (await server).stop()));
    if (user.hasBackground) for (const { ID } of await list()) await konduit(['stop', ID]);
    rmSync(home, { recursive: true, force: true });
  });
  return user;
}

export const poster =
  (url: string) =>
  async (path: string, body, headers = {}) => {
    const isJson = Array.isArray(body) || body.constructor === Object;
    const response = await fetch(url + path, {
      method: 'POST',
      body: isJson ? JSON.stringify(body) : body,
      headers: { ...(isJson && { 'content-type': 'application/json' }), ...headers },
    });
    const bytes = new Uint8Array(await response.arrayBuffer());
    const text = new TextDecoder().decode(bytes);
    const json = response.headers.get('content-type') === 'application/json' ? JSON.parse(text) : undefined;
    return { status: response.status, bytes, text, json };
  };

/** A form of files, each a path or bytes. */
export function files(parts: Record<string, string | Uint8Array>, type?: string) {
  const form = new FormData();
  for (const [name, part] of Object.entries(parts))
    form.append(name, new Blob([typeof part === 'string' ? readFileSync(part) : part], { type }), 'upload');
  return form;
}

/** A first-generation config. */
export const listStyle = (steps, serving = {}) => ({ serving: { http_port: 0, ...serving }, steps });

export const pythonStep = (python_code, python_inputs, python_outputs, name = 'default') => ({
  type: 'PYTHON',
  python_configs: { [name]: { python_code, python_inputs, python_outputs } },
});
