import type { PackCli } from '@inferloom/command/pack';

const presets = () => import('../preset');

export const textCli: PackCli = {
  presets: {
    'embed-text': async (options) => (await presets()).embedText(options),
    'classify-text': async (options) => (await presets()).classifyText(options),
    rerank: async (options) => (await presets()).rerank(options),
  },
};
