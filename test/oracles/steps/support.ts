import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, MODEL_CACHE, ROOT } from '../../support/paths';

export const EMBED = join(ROOT, 'test/oracles/steps/embed.yaml');

const recorded = JSON.parse(readFileSync(join(ROOT, 'test/oracles/steps/embeddings.json'), 'utf8'));
export const TEXTS: string[] = recorded.texts;
export const VECTORS = [...new Float32Array(new Uint8Array(Buffer.from(recorded.vectors, 'base64')).buffer)];
export const TOLERANCE = 1e-5;

/** Runs `inferloom pull`, and gives a way from a source to its file in the mirror. */
export async function pull(config: string, mirror: string) {
  const env = { ...process.env, INFERLOOM_CACHE: MODEL_CACHE };
  await promisify(execFile)(process.execPath, [CLI, 'pull', config, mirror], { env });
  const { sources } = JSON.parse(readFileSync(join(mirror, 'inferloom-mirror.json'), 'utf8'));
  return (source: string) => join(mirror, sources[source].folder, sources[source].main);
}
