import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { PYTHON, ROOT } from '../../support/paths';

const HERE = join(ROOT, 'test/oracles/pmml');
const CACHE = join(ROOT, '.cache/pmml');

async function output(program, args, input = '') {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 29 });
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** The jars come inside the two Python packages. sklearn2pmml's command and its telemetry are left out. */
async function classPath() {
  const packages = (await output(PYTHON, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))'])).trim();
  const jars = (folder, wanted) =>
    readdirSync(join(packages, folder)).flatMap((name) => (wanted.test(name) ? join(packages, folder, name) : []));
  return [
    ...jars('sklearn2pmml/resources', /^(?!telemetry|sklearn2pmml).*\.jar$/),
    ...jars('jpmml_evaluator/dependencies', /^(pmml-evaluator|commons-math|failureaccess)/),
  ].join(delimiter);
}

const BRIEF = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];
let compiled: Promise<string> | undefined;

/** Gives the class path, with Jpmml.java on it. Compiling it takes as long as most tasks. */
async function compile() {
  const [jars, classes] = [await classPath(), join(CACHE, 'classes')];
  const flags = BRIEF.map((flag) => `-J${flag}`);
  await output('javac', [...flags, '-proc:none', '-cp', jars, '-d', classes, join(HERE, 'Jpmml.java')]);
  return jars + delimiter + classes;
}

/** One JVM for all the requests, each a `{ path, rows }`. The task is `score`, `time` or `export`. */
export async function jpmml(task, requests) {
  compiled ??= compile();
  const args = [...(task === 'time' ? [] : BRIEF), '-cp', await compiled, 'Jpmml', task];
  return JSON.parse(await output('java', args, JSON.stringify(requests)));
}

export const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith(ending) ? join(folder, name) : []));

/** The PMML files of train.py's models. They are made once for each version of it. */
export async function trainedModels(...args) {
  const hash = createHash('sha256').update(args.join());
  for (const name of ['train.py', 'requirements.txt']) hash.update(readFileSync(join(HERE, name)));
  const folder = join(CACHE, hash.digest('hex').slice(0, 12));
  if (!existsSync(folder)) {
    await mkdir(CACHE, { recursive: true });
    const draft = await mkdtemp(`${folder}-`);
    try {
      await output(PYTHON, [join(HERE, 'train.py'), draft, ...args]);
      const faults = await jpmml(
        'export',
        filesIn(draft, '.pkl').map((path) => ({ path })),
      );
      if (faults.some(Boolean)) throw new Error(faults.filter(Boolean).join(' '));
      await rename(draft, folder);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return filesIn(folder, '.pmml');
}
