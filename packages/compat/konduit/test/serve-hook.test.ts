import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { configPlatform } from '../../../node/src/config-platform';
import { openConfig } from '../../../runtime/src/service/open-config';
import { serveHook } from '../src/cli/serve-hook';
import { second } from './steps-support';

const base = pathToFileURL(`${process.cwd()}/`).href;
const shell = { openConfig: (config, options) => openConfig({ config, base, modules: [], options }, configPlatform) };

it('inferloom serve gives one worker to any config that remembers, unless it is told a number', async () => {
  const plain = { config: second({ '@type': 'LOGGING' }) };
  const heat = { config: second({ '@type': 'DRAW_HEATMAP', points: ['at'], width: 4, height: 4 }) };
  const { pipelines } = await serveHook({
    deployments: [plain, plain, heat, { ...heat, workers: 3 }],
    flags: {},
    shell,
  });
  expect(pipelines.map(({ workers }) => workers)).toEqual([undefined, 1, 3]);
});
