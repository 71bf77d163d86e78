import { print } from '@inferloom/command/terminal';
import { failure, suggest } from '@inferloom/core';
import { CONFIG_PATH, fetchBody } from './control';
import { TIMEOUT_MS } from './manage';

function lookUp(config: unknown, path: string): string {
  let value = config;
  for (const key of path.match(/[^.[\]]+/g) ?? []) {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (!keys.includes(key))
      throw failure('invalid-options', `The config has no "${key}" in {${path}}.`, suggest(key, keys, 'keys'));
    value = (value as Record<string, unknown>)[key];
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export async function inspect(id: string, { query }: { query?: string }): Promise<void> {
  const config = JSON.parse(String((await fetchBody(id, { path: CONFIG_PATH, timeoutMs: TIMEOUT_MS })).body));
  const filled = query?.replace(/\{([^{}]+)\}/g, (_, path) => lookUp(config, path));
  print(filled ?? JSON.stringify(config, null, 2));
}
