import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { type Dl4jVersion, dl4jClassPath } from '../../support/paths';

/** A run is too short for the optimising compiler to pay. Old versions reach into `java.nio`. */
const FLAGS = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '--add-opens=java.base/java.nio=ALL-UNNAMED'];

/** Runs a Java source file, or a class in the folder `classes`, with DL4J and DataVec, and gives what it prints. */
export async function runJava(file: string, args: string[] = [], version: Dl4jVersion = 'current', classes?: string) {
  const classPath = [readFileSync(dl4jClassPath(version), 'utf8').trim(), classes ?? []].flat().join(':');
  const options = { env: { ...process.env, OMP_NUM_THREADS: '1' }, maxBuffer: 2 ** 28 };
  return (await promisify(execFile)('java', [...FLAGS, '-cp', classPath, file, ...args], options)).stdout;
}
