import { isRecord } from '@inferloom/core';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { TranslateOptions, Translation } from '../types';

/** A native config has inputs and outputs, and none of its steps has a type. */
export function isKonduit({ document: { value } }: OpenedConfig): boolean {
  if (!isRecord(value) || 'inputs' in value || 'outputs' in value) return false;
  const has = (map: unknown, key: RegExp): boolean => Object.keys(map ?? {}).some((name) => key.test(name));
  return (
    has(value, /^(serving(_?config)?|pipeline|mem_?map_?config)$/i) ||
    Object.values(value.steps ?? {}).some((step) => has(step, /^@?type$/i))
  );
}

/** Reads no model, and throws every fault at once. `baseOf` tells where a path in the file was found to start from. */
export async function translateKonduit(
  opened: OpenedConfig,
  options?: TranslateOptions,
): Promise<Translation & { baseOf(path: string): string }> {
  return (await import('./on-demand')).translateOpened(opened, options);
}
