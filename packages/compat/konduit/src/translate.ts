import { isRecord } from '@inferloom/core';
import type { ConfigSource, Translated } from '@inferloom/runtime/service/dialect';
import { Builder } from './builder';
import { translateFirst } from './first/config';
import { translateSecond } from './second/config';
import { peek } from './section';
import type { TranslateOptions, Translation } from './types';

/** Translates a config of any dialect, and reads no model. Throws one error with every fault. */
export async function translateKonduit(source: ConfigSource, options?: TranslateOptions): Promise<Translation> {
  const builder = new Builder(source, options);
  const { diagnostics } = builder;
  const { value } = source.document;
  const has = (key: string): boolean => peek(value, key) !== undefined;
  const steps = peek(value, 'steps');
  if (['serving', 'servingConfig', 'memMapConfig'].some(has)) return translateFirst(value, builder);
  if (has('pipeline')) return translateSecond(value, builder, false);
  if (steps === undefined) {
    const remedy = 'Add "steps" or "pipeline", with the steps to run.';
    diagnostics.add([], isRecord(value) ? 'This has no steps.' : 'This is not a map of keys.', remedy);
    diagnostics.throwIfAny();
  }
  // With no server settings, the steps show the generation. Only the first tags them with "type", or with a class.
  const isFirst = Object.values(steps as object).some(
    (step) => peek(step, 'type') !== undefined || /Step$/.test(String(peek(step, '@type'))),
  );
  return isFirst ? translateFirst(value, builder) : translateSecond(value, builder, true);
}

export async function translateToRun(source: ConfigSource, { draft }: { draft: boolean }): Promise<Translated> {
  const served = source.request.hosting !== undefined;
  const { document, notices, baseOf } = await translateKonduit(source, { served, draft, keepPaths: true });
  return { document, notices: notices.map(({ message }) => message), baseOf };
}
