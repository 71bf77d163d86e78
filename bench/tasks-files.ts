// Puts the models and transformers.js where a page can fetch them.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../test/support/paths';
import { filesOf } from './networks-models';

export const FOLDER = '.cache/bench-tasks';
const TRANSFORMERS = '4.3.2';

/** Copies files of a hub repository, at a commit, and gives the URL of their folder. */
export async function fromHub(repository: string, commit: string, names: string[]): Promise<string> {
  const folder = `${FOLDER}/models/${repository}`;
  for (const name of names) {
    const path = join(ROOT, folder, name);
    if (existsSync(path)) continue;
    const { bytes } = await filesOf({ source: `hf:${repository}@${commit}/${name}` });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
  return `/${folder}/`;
}

/** One npm package, without its dependencies. */
function unpack(name: string, version: string): string {
  const [cwd, folder] = [join(ROOT, FOLDER), `${FOLDER}/${name.split('/').at(-1)}-${version}`];
  if (existsSync(join(ROOT, folder))) return folder;
  const tarball = execSync(`npm pack --silent ${name}@${version}`, { cwd, encoding: 'utf8' }).trim();
  execSync(`tar -xzf ${tarball}`, { cwd });
  renameSync(join(cwd, 'package'), join(ROOT, folder));
  rmSync(join(cwd, tarball));
  return folder;
}

/**
 * The settings of `openTransformers`. It is no dev dependency, since it would bring a second onnxruntime-node to every
 * install, so it is fetched here with the onnxruntime-web that it names.
 */
export function transformersFiles() {
  const library = unpack('@huggingface/transformers', TRANSFORMERS);
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, library, 'package.json'), 'utf8'));
  const runtime = unpack('onnxruntime-web', dependencies['onnxruntime-web']);
  return {
    library: `/${library}/dist/transformers.min.js`,
    runtime: `/${runtime}/dist/`,
    models: `/${FOLDER}/models/`,
  };
}
