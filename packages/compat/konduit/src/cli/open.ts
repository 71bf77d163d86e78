import { existsSync } from 'node:fs';
import { failure, isRecord } from '@inferloom/core';
import { configPlatform } from '@inferloom/node/config-platform';
import { openConfig } from '@inferloom/runtime/service/open-config';
import type { Deployment } from '@inferloom/serving/deployment';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { translateKonduit } from '../load/translate';
import type { KonduitOptions } from '../server/node/extension';
import { unmeasured } from '../server/node/outcomes';
import type { Translation } from '../types';

/** A file's path as it is, or else the config that the text spells. */
export async function configFrom(given: string): Promise<unknown> {
  if (existsSync(given) || !/^\s*[{[]|\n|:\s/.test(given)) return given;
  const { value } = await configPlatform.parseConfig(given, '--config');
  if (isRecord(value)) return value;
  throw failure('invalid-config', '--config is neither a file nor a config.', 'Give a path, or a map in JSON or YAML.');
}

/** Reads and checks a deployment's config, and loads no model. */
export async function openKonduit(deployment: Deployment): Promise<Omit<KonduitOptions, 'tail'>> {
  const { config: source, options = {} } = deployment;
  const translate = async (): Promise<Translation> =>
    translateKonduit(
      await openConfig({ config: source, base: workingFolder(), modules: [], options }, configPlatform),
      {
        served: true,
      },
    );
  const config = await translate();
  return { deployment, config, translate, notices: checkServing(config) };
}

/** Refuses what a server cannot pass over, and tells of what it does. */
function checkServing(config: Translation): string[] {
  if (config.generation === 1) return unmeasured(config);
  if (config.protocol === 'MQTT' || config.protocol === 'KAFKA')
    throw failure(
      'invalid-config',
      `The protocol ${config.protocol} is not served.`,
      'Set "protocol" to HTTP or GRPC.',
    );
  if (config.ssl)
    throw failure(
      'invalid-config',
      'The config has "useSsl", and the server has no TLS.',
      'Turn it off, and put a proxy in front.',
    );
  return config.staticContent
    ? ['staticContentRoot: Its files are not served. Give them to a web server or a proxy.']
    : [];
}
