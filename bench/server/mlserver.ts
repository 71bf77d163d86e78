// The peer, in a Python environment of its own.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, openSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ROOT } from '../../test/support/paths';
import { freePort, untilAnswering } from '../../test/support/ports';
import { FILES, FOLDER } from './files';

const VENV = join(ROOT, '.cache/mlserver');
const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export function installMlserver(): void {
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { stdio: 'inherit' });
  if (!existsSync(join(VENV, 'bin/pip'))) run('python3', '-m', 'venv', VENV);
  run(join(VENV, 'bin/pip'), 'install', '--quiet', '--disable-pip-version-check', '-r', beside('requirements.txt'));
}

/** With no `workers`, the models run in the server's own process. */
export async function startMlserver(workers: number) {
  const folder = join(FOLDER, `mlserver-${workers}`);
  const [http_port, grpc_port, metrics_port] = await Promise.all([freePort(), freePort(), freePort()]);
  const threads = Math.ceil(availableParallelism() / Math.max(1, workers));
  const affine = { implementation: 'runtimes.Affine', parameters: { extra: { model: FILES.affine } } };
  const faces = (engine: string) => ({
    implementation: 'runtimes.Faces',
    parameters: { extra: { detector: FILES.detector, embedder: FILES.peerEmbedder, threads, engine } },
  });
  const models = {
    faces: faces('onnxruntime'),
    'faces-openvino': faces('openvino'),
    affine,
    'affine-batched': { ...affine, max_batch_size: 32, max_batch_time: 0.005 },
  };
  for (const [name, settings] of Object.entries(models)) {
    await mkdir(join(folder, name), { recursive: true });
    await writeFile(join(folder, name, 'model-settings.json'), JSON.stringify({ name, ...settings }));
  }
  // Its access log and its compression cost it time, so both are off.
  const settings = { parallel_workers: workers, debug: false, gzip_enabled: false, host: '127.0.0.1' };
  await writeFile(join(folder, 'settings.json'), JSON.stringify({ ...settings, http_port, grpc_port, metrics_port }));
  await copyFile(beside('runtimes.py'), join(folder, 'runtimes.py'));

  const child = spawn(join(VENV, 'bin/mlserver'), ['start', '.'], {
    cwd: folder,
    detached: true,
    env: { ...process.env, PYTHONPATH: folder, ORT_DISABLE_TELEMETRY: '1', OMP_NUM_THREADS: '1' },
    stdio: ['ignore', ...Array(2).fill(openSync(join(folder, 'log.txt'), 'w'))],
  });
  // With workers it can hang on SIGTERM, so its whole process group is killed.
  process.on('exit', () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  });
  const url = `http://127.0.0.1:${http_port}`;
  for (const name of Object.keys(models)) await untilAnswering(`${url}/v2/models/${name}/ready`, child);
  return { url, workers };
}
