// Writes recorded.txt, with the response to each case. It needs a JDK, and what ../fetch.sh fetches.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CASES } from './cases.js';

const cwd = fileURLToPath(new URL('.', import.meta.url));
const cache = join(cwd, '../../../../../../.cache');
const isInLibrary = ({ name }) => /^(SSD_|YOLO_|BOUNDING_BOX_)/.test(name);

function ask(program, args, cases) {
  const input = JSON.stringify(cases.map(({ name, steps, requests }) => ({ name, pipeline: { steps }, requests })));
  return JSON.parse(execFileSync(program, args, { cwd, input, encoding: 'utf8' }).trim().split('\n').at(-1));
}

const classPath = readFileSync(join(cache, 'konduit/classpath'), 'utf8');
const { palette, ...fromJava } = ask('java', ['-cp', classPath, 'Record.java'], CASES.filter(isInLibrary));
const others = CASES.filter((each) => !isInLibrary(each));
const fromOpenCv = ask(join(cache, 'python/bin/python'), ['opencv.py', JSON.stringify(palette)], others);
const lines = Object.entries({ ...fromJava, ...fromOpenCv }).map((entry) => `${JSON.stringify(entry)}\n`);
writeFileSync(join(cwd, 'recorded.txt'), lines.join(''));
