import type { Pack } from '@inferloom/runtime/service/pack';
import type { TableStep } from './steps/index';

export const tablesPack: Pack<TableStep> = {
  lazySteps: { prefixes: ['table.'], load: async () => (await import('./steps/index')).tableSteps },
};
