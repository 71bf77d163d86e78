import type { Pack } from '@inferloom/runtime/service/pack';
import type { Paint } from './shapes';
import type { drawSteps } from './steps';

/** A platform with no `OffscreenCanvas` passes its own way to paint. */
export const drawPack = (paint?: Paint): Pack<ReturnType<typeof drawSteps>[number]> => ({
  lazySteps: { prefixes: ['draw.', 'hide.'], load: async () => (await import('./steps')).drawSteps(paint) },
});
