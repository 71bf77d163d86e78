import { isRecord } from '@inferloom/core';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { Pack } from '@inferloom/runtime/service/pack';

/** A native config has inputs and outputs, and none of its steps has a type. */
function recognises(config: unknown): boolean {
  if (!isRecord(config) || 'inputs' in config || 'outputs' in config) return false;
  const has = (map: unknown, key: RegExp): boolean => Object.keys(map ?? {}).some((name) => key.test(name));
  return (
    has(config, /^(serving(_?config)?|pipeline|mem_?map_?config)$/i) ||
    Object.values(config.steps ?? {}).some((step) => has(step, /^@?type$/i))
  );
}

export const konduitPack: Pack = {
  isInternal: true,
  lazySteps: { prefixes: ['konduit.'], load: async () => (await import('./steps/index')).konduitSteps },
  dialect: {
    description: 'a Konduit config',
    recognises,
    translate: async (source, options) => (await import('./translate')).translateToRun(source, options),
  },
};

export const isKonduit = ({ dialect }: OpenedConfig): boolean => dialect === konduitPack.dialect;
