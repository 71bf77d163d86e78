import { run } from './commands';
import { CLI, ROOT, SFACE, YUNET } from './paths';

/** Makes this folder a mirror of the files that `faces()` pins, from the evaluation data. */
export async function defaultMirror(folder: string) {
  const models = [`--model=detector=${YUNET}`, `--model=embedder=${SFACE}`];
  await run(ROOT, process.execPath, CLI, 'pull', 'faces', folder, ...models);
  return folder;
}
