import { type KeyPath, suggest, validate } from '@inferloom/core';
import type * as z from 'zod/mini';
import type { Context } from '../context';
import type { StockNode } from '../nodes/stock-node';
import type { NodeEntry } from '../schema';

const NO_EFFECT = /^(debug|(buffer|output|info)_queue_size)$/;

/** A stock node's params as the options of its step: as they are written, and with the defaults. */
export function readParams(
  { name, params = {} }: NodeEntry,
  { options }: StockNode,
  at: KeyPath,
  context: Context,
): { written: Record<string, unknown>; settings: unknown } {
  const written: Record<string, unknown> = {};
  for (const [key, given] of Object.entries(params)) {
    const notice = (reason: string, remedy: string): void => context.notice([...at, 'params', key], reason, remedy);
    if (Object.hasOwn(options.shape, key)) {
      const { value, isClean } = parse(String(given).trim(), options.shape[key] as z.ZodMiniType);
      if (value !== undefined) written[key] = value;
      if (isClean) continue;
      const outcome = value === undefined ? 'is passed over' : `is read as ${value}`;
      notice(`"${given}" ${outcome}, as in OVMS.`, 'Correct it, if that is not what you mean.');
    } else if (NO_EFFECT.test(key)) {
      notice('This has no effect.', 'Nodes print nothing, and keep no pool of buffers.');
    } else {
      notice('The node has no such param, and passes over it.', suggest(key, Object.keys(options.shape), 'params'));
    }
  }
  const { value: settings, faults } = validate(options, written);
  const [fault] = faults;
  if (!fault) return { written, settings };
  const [key = ''] = fault.path;
  const isUnparsed = Object.hasOwn(params, key) && !Object.hasOwn(written, key);
  const reason = isUnparsed ? `"${params[key]}" is not a number.` : fault.reason;
  throw context.fault([...at, 'params', key], `In the node "${name}": ${reason}`, fault.remedy);
}

/** Every param is text, and a node reads as much of a number as it can. */
function parse(text: string, option: z.ZodMiniType): { value: unknown; isClean: boolean } {
  const { def } = ((option.def as { innerType?: z.ZodMiniType }).innerType ?? option) as z.ZodMiniType;
  if (def.type === 'boolean') return { value: text === 'true', isClean: /^(true|false)$/.test(text) };
  if (def.type === 'number') {
    const value = 'format' in def ? Number.parseInt(text, 10) : Number.parseFloat(text);
    return { value: Number.isFinite(value) ? value : undefined, isClean: Number(text) === value };
  }
  if (def.type !== 'array') return { value: text, isClean: true };
  const values = /^\[(.*)]$/s.exec(text)?.[1]?.split(',').map(Number.parseFloat);
  const isClean = values?.every(Number.isFinite) ?? false;
  return { value: isClean ? values : undefined, isClean };
}
