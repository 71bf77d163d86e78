import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { PYTHON } from '../../support/paths';

/**
 * How to run a script on a standalone master with two workers, on loopback. Each executor is a JVM with one core. Such a
 * cluster works in Spark's home, so it gets one of its own in `folder`.
 */
export function sparkSubmit(folder: string, megabytes: number, settings: string[]) {
  const home = join(folder, 'spark');
  const installed = execFileSync(PYTHON, ['-c', 'import pyspark; print(pyspark.__path__[0])'], { encoding: 'utf8' });
  execFileSync('cp', ['-as', installed.trim(), home]);
  const all = ['ui.enabled=false', 'sql.shuffle.partitions=2', `executor.memory=${megabytes}m`, ...settings];
  return {
    command: join(home, 'bin/spark-submit'),
    flags: ['--master', `local-cluster[2,1,${megabytes}]`, ...all.flatMap((each) => ['--conf', `spark.${each}`])],
    env: {
      PYSPARK_PYTHON: PYTHON,
      SPARK_HOME: home,
      SPARK_LOCAL_IP: '127.0.0.1',
      SPARK_LOCAL_HOSTNAME: 'localhost',
      SPARK_SCALA_VERSION: '2.12',
      PATH: `${dirname(PYTHON)}:${process.env.PATH}`,
      ORT_DISABLE_TELEMETRY: '1',
    },
  };
}
