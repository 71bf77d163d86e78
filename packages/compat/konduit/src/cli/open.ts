import { existsSync } from 'node:fs';
import type { Shell } from '@inferloom/command/shell';
import { failure, isRecord } from '@inferloom/core';
import { parseConfig } from '@inferloom/core/config/parse';
import type { Deployment } from '@inferloom/serving/deployment';
import type { KonduitOptions } from '../server/node/extension';
import { unmeasured } from '../server/node/outcomes';
import { translateKonduit } from '../translate';
import type { Translation } from '../types';

const invalid = (reason: string, remedy: string): Error => failure('invalid-config', reason, remedy);

/** `--config` is either a path, which is returned as it is, or the text of a config, which is parsed. */
export function configFrom(given: string): unknown {
  if (existsSync(given) || !/^\s*[{[]|\n|:\s/.test(given)) return given;
  const { value } = parseConfig(given, '--config');
  if (isRecord(value)) return value;
  throw invalid('--config is neither a file nor a config.', 'Give a path, or a map in JSON or YAML.');
}

/** Steps that remember earlier requests need all of them in one worker. */
export const withWorkers = (deployment: Deployment, config: Translation): Deployment => ({
  ...deployment,
  workers: deployment.workers ?? (config.generation === 2 && config.isStateful ? 1 : undefined),
});

/** Reads and checks a deployment's config, and loads no model. */
export async function openKonduit(deployment: Deployment, shell: Shell): Promise<Omit<KonduitOptions, 'tail'>> {
  const { config: source, options = {} } = deployment;
  const translate = async (): Promise<Translation> =>
    translateKonduit(await shell.openConfig(source, options), { served: true });
  const config = await translate();
  return { deployment: withWorkers(deployment, config), config, translate, notices: checkServing(config) };
}

/** Throws for settings that cannot be ignored, and returns notices for those that are. */
export function checkServing(config: Translation): string[] {
  if (config.generation === 1) return unmeasured(config);
  const { protocol, running } = config;
  if (protocol === 'MQTT' || protocol === 'KAFKA')
    throw invalid(`The protocol ${protocol} is not served.`, 'Set "protocol" to HTTP or GRPC.');
  const notice = 'staticContentRoot: Its files are not served. Give them to a web server or a proxy.';
  return running.staticContentRoot ? [notice] : [];
}
