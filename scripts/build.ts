import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { configJsonSchema } from '@inferloom/core/config/json-schema';
import { builtInPacks } from '@inferloom/packs/index';
import { allStepsOf } from '@inferloom/runtime/service/steps';
import { build, type UserConfig } from 'tsdown';
import configs, { assetConfigs } from '../tsdown.config.ts';
import { writeCommonJs } from './commonjs.ts';
import { copyEngineFiles, ORT } from './engine-files.ts';
import { bundled, writeNotices } from './notices.ts';

const buildAll = (all: UserConfig[]): Promise<unknown> =>
  Promise.all(all.map((config) => build({ ...config, config: false })));

await rm('dist', { recursive: true, force: true });
await mkdir('dist/assets', { recursive: true });
await buildAll(configs);
await buildAll(assetConfigs());
await copyEngineFiles();
await cp('packages/python/src/node/python-host', 'dist/node/python-host', { recursive: true });
await writeCommonJs();
const schema = configJsonSchema(await allStepsOf(builtInPacks()));
await writeFile('dist/schema.json', `${JSON.stringify(schema, null, 2)}\n`);
await writeFile('dist/NOTICES.md', writeNotices([ORT, ...bundled]));
