import { type ConfigDocument, isRecord } from '@inferloom/core';
import { Builder } from './builder';
import { Diagnostics } from './diagnostics';
import { translateFirst } from './first/config';
import { translateSecond } from './second/config';
import { peek } from './section';
import type { KonduitHost, TranslateOptions, Translation } from './types';

/** Translates a config of any dialect, and reads no model. Throws one error with every fault. */
export async function translate(
  document: ConfigDocument,
  host: KonduitHost,
  options: TranslateOptions = {},
): Promise<Translation> {
  const diagnostics = new Diagnostics(document);
  const builder = new Builder(diagnostics, host, options);
  const { value } = document;
  const has = (key: string): boolean => peek(value, key) !== undefined;
  const steps = peek(value, 'steps');
  if (['serving', 'servingConfig', 'memMapConfig'].some(has)) return translateFirst(document, builder);
  if (has('pipeline')) return translateSecond(document, builder, false);
  if (steps === undefined) {
    const remedy = 'Add "steps" or "pipeline", with the steps to run.';
    diagnostics.add([], isRecord(value) ? 'This has no steps.' : 'This is not a map of keys.', remedy);
    diagnostics.throwIfAny();
  }
  // With no server settings, the steps show the generation. Only the first tags them with "type", or with a class.
  const isFirst = Object.values(steps as object).some(
    (step) => peek(step, 'type') !== undefined || /Step$/.test(String(peek(step, '@type'))),
  );
  return isFirst ? translateFirst(document, builder) : translateSecond(document, builder, true);
}
