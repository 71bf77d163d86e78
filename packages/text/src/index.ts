import type { Pack } from '@inferloom/runtime/service/pack';
import type { TextStep } from './steps';

export const textPack: Pack<TextStep> = {
  lazySteps: { prefixes: ['text.'], load: async () => (await import('./steps')).textSteps },
  presets: { embedText: 'inferloom/text', classifyText: 'inferloom/text', rerank: 'inferloom/text' },
};
