import type { PackCli } from '@inferloom/command/pack';

const presets = () => import('../preset');

export const textCli: PackCli = {
  presets: {
    'embed-text': async () => (await presets()).embedText(),
    'classify-text': async () => (await presets()).classifyText(),
    rerank: async () => (await presets()).rerank(),
  },
};
