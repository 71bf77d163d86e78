import type { Pack } from '@inferloom/runtime/service/pack';
import type { Paint } from './shapes';
import type { drawSteps } from './steps';

export type DrawStep = ReturnType<typeof drawSteps>[number];

/** A platform with no `OffscreenCanvas` passes its own way to paint. */
export const drawPack = (paint?: Paint): Pack<DrawStep> => ({
  lazySteps: { prefixes: ['draw.', 'hide.'], load: async () => (await import('./steps')).drawSteps(paint) },
});
