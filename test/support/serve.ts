import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { CLI, FIXTURES } from './paths';

/** Starts `inferloom serve` on a free port, in the fixtures' folder, and resolves when it is ready. */
export async function startServer(args: string[], { env = {}, cwd = FIXTURES, command = 'serve' } = {}) {
  mkdirSync(FIXTURES, { recursive: true });
  const port = command !== 'serve' || args.includes('--port') ? [] : ['--port', '0'];
  const child = spawn(process.execPath, [CLI, command, ...port, ...args], { cwd, env: { ...process.env, ...env } });
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  const log = [];
  const lines = createInterface(child.stdout).on('line', (line) => log.push(JSON.parse(line)));
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });

  /** The first line of the log, from an index on, with this event or that passes this test. */
  async function logged(wanted, from = 0) {
    const isWanted = typeof wanted === 'string' ? ({ event }) => event === wanted : wanted;
    for (let hasExited = false; ; ) {
      const found = log.slice(from).find(isWanted);
      if (found) return found;
      if (hasExited) throw new Error(`The server exited with ${await exited}: ${stderr}`);
      hasExited = await Promise.race([once(lines, 'line').then(() => false), exited.then(() => true)]);
    }
  }

  const { http, grpc } = await logged('ready');
  return {
    url: http as string,
    grpc: grpc as string | undefined,
    child,
    log,
    logged,
    /** Its exit code, or the signal that ended it. */
    exited,
    stderr: () => stderr,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}
