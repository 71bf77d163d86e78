import { isRecord } from '@inferloom/core';
import type { Dialect } from '@inferloom/runtime/service/dialect';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { Pack } from '@inferloom/runtime/service/pack';
import type { KonduitHost } from './steps/index';

/** A native config has inputs and outputs, and none of its steps has a type. */
function recognises(config: unknown): boolean {
  if (!isRecord(config) || 'inputs' in config || 'outputs' in config) return false;
  const has = (map: unknown, key: RegExp): boolean => Object.keys(map ?? {}).some((name) => key.test(name));
  return (
    has(config, /^(serving(_?config)?|pipeline|mem_?map_?config)$/i) ||
    Object.values(config.steps ?? {}).some((step) => has(step, /^@?type$/i))
  );
}

const dialect: Dialect = {
  description: 'a Konduit config',
  recognises,
  translate: async (source, options) => (await import('./translate')).translateToRun(source, options),
};

export const konduitPack = (host: KonduitHost): Pack => ({
  isInternal: true,
  lazySteps: { prefixes: ['konduit.'], load: async (base) => (await import('./steps/index')).konduitSteps(host, base) },
  dialect,
});

export const isKonduit = (opened: OpenedConfig): boolean => opened.dialect === dialect;
