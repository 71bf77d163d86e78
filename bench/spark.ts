// Training on a standalone Spark cluster of two executors, beside scikit-learn, Spark's own perceptron and DL4J on Spark.
// Flags: --rows N, --limit SECONDS for each contender, and --only accuracy,growth,inferloom,spark,dl4j.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sparkSubmit } from '../test/oracles/spark/submit';
import { CLI, ROOT } from '../test/support/paths';
import { printTable } from './table';

const { values } = parseArgs({
  options: {
    rows: { type: 'string', default: '1000000' },
    limit: { type: 'string', default: '90' },
    only: { type: 'string', default: 'accuracy,growth,inferloom,spark,dl4j' },
  },
});
const SOURCES = join(ROOT, 'bench/spark');
const folder = mkdtempSync(join(tmpdir(), 'inferloom-bench-'));
const run = (command, args, env = {}) =>
  execFileSync(command, args, { cwd: folder, env: { ...process.env, ...env }, stdio: ['ignore', 2, 2] });

/** Fetches DL4J for 64-bit Linux, and compiles the contender. */
function dl4jClassPath(sparkHome) {
  const list = join(ROOT, '.cache/dl4j/spark.classpath');
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath';
  const flags = ['-Djavacpp.platform=linux-x86_64', `-Dmdep.outputFile=${list}`];
  if (!existsSync(list)) run('mvn', ['--batch-mode', '--quiet', '--file', join(SOURCES, 'pom.xml'), ...flags, goal]);
  // Spark's own libraries come first, as they do for a job's jars.
  const path = [join(sparkHome, 'jars/*'), readFileSync(list, 'utf8').trim(), join(folder, 'classes')].join(':');
  run('javac', ['-proc:none', '-cp', path, '-d', 'classes', join(SOURCES, 'Dl4jOnSpark.java')]);
  return path;
}

try {
  const only = values.only.split(',');
  const { command, flags, env } = sparkSubmit(folder, 3072, ['driver.memory=2g', 'executorEnv.OMP_NUM_THREADS=1']);
  if (only.includes('dl4j')) {
    const path = dl4jClassPath(env.SPARK_HOME);
    flags.push('--driver-class-path', path, '--conf', `spark.executor.extraClassPath=${path}`);
  }
  const job = { rows: Number(values.rows), limit: Number(values.limit), only, command: [process.execPath, CLI] };
  const PYTHONPATH = [join(ROOT, 'spark'), join(ROOT, 'test/oracles/spark')].join(':');
  run(command, [...flags, join(SOURCES, 'race.py'), JSON.stringify(job)], { ...env, PYTHONPATH });
  for (const [header, ...rows] of JSON.parse(readFileSync(join(folder, 'tables.json'), 'utf8')))
    printTable(header, rows);
} finally {
  rmSync(folder, { recursive: true });
}
