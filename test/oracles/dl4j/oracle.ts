import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Dl4jVersion, dl4jClassPath, FIXTURES, lacking, TENSORFLOW_PYTHON } from '../../support/paths';
import { runJava } from './java';

const SOURCES = join(import.meta.dirname, 'oracle');
/** A few of the cases are kept, for the quick tests and for Chromium. */
export const KEPT = join(import.meta.dirname, 'kept');

const tensorOf = ({ shape, data }) => ({ type: 'float32', shape, data: Float32Array.from(data) });

/** Each model in a folder, with the inputs that DL4J was given and its outputs. */
export async function casesIn(folder: string) {
  const files = await readdir(folder);
  const fault = files.find((file) => file.endsWith('.fault'));
  if (fault) throw new Error(`${fault}: ${await readFile(join(folder, fault), 'utf8')}`);
  const cases = files
    .filter((file) => /\.(zip|fb)$/.test(file))
    .filter((file) => files.includes(file.replace(/\w+$/, 'json')))
    .map(async (file) => {
      const name = file.replace(/\.\w+$/, '');
      const { inputs, outputs } = JSON.parse(await readFile(join(folder, `${name}.json`), 'utf8'));
      return { name, path: join(folder, file), inputs: inputs.map(tensorOf), outputs: outputs.map(tensorOf) };
    });
  return Promise.all(cases);
}

/** For DL4J to import. */
const makeKerasModels = () =>
  promisify(execFile)(TENSORFLOW_PYTHON, [join(SOURCES, 'keras_models.py'), join(FIXTURES, 'dl4j/keras')]);

/** Has one of the programs in oracle/ make its cases, and gives their folder. */
export async function record(program: string, version: Dl4jVersion = 'current') {
  const folder = join(FIXTURES, 'dl4j', program);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const classPath = (await readFile(dl4jClassPath(version), 'utf8')).trim();
  const options = ['-J-XX:TieredStopAtLevel=1', '-proc:none', '-cp', classPath, '-sourcepath', SOURCES, '-d', folder];
  await promisify(execFile)('javac', [...options, join(SOURCES, `${program}.java`)]);
  if (program === 'Layers' && !lacking('tensorflow')) await makeKerasModels();
  await runJava(program, [folder], version, folder);
  return folder;
}
