import type { KeyPath } from '@inferloom/core';
import type { Context } from '../context';
import type { ModelEntry } from '../schema';
import type { Dimension } from '../spec';
import { type Layouts, parseLayouts } from './layout';

/** The key of a setting that was written without a tensor's name. */
export const UNNAMED = '*';

/** A model's entry, with its strings parsed. */
export interface Settings {
  at: KeyPath;
  entry: ModelEntry;
  /** As clients see them. */
  shapes: Map<string, Dimension[] | 'auto'>;
  layouts: Map<string, Layouts>;
  batch?: Dimension;
  prefersGpu: boolean;
}

const NO_EFFECT = {
  nireq: 'Requests to a model are queued and batched by themselves.',
  allow_cache: 'No compiled model is kept.',
  idle_sequence_cleanup: 'There are no stateful models.',
  low_latency_transformation: 'There are no stateful models.',
  max_sequence_number: 'There are no stateful models.',
  custom_loader_options: 'The model is read from "base_path" as it is.',
} as const;

export function readSettings(entry: ModelEntry, at: KeyPath, context: Context): Settings {
  const refuse = (path: KeyPath, reason: string, remedy: string): never => {
    throw context.fault([...at, ...path], reason, remedy);
  };
  const readEach = <T>(key: 'shape' | 'layout', parse: (text: string) => T | undefined, remedy: string) => {
    const given = entry[key] ?? {};
    const texts = Object.entries(typeof given === 'string' ? { [UNNAMED]: given } : given);
    const read = (name: string, text: string): T =>
      parse(text) ?? refuse(name === UNNAMED ? [key] : [key, name], `"${text}" is not a ${key}.`, remedy);
    return new Map(texts.map(([name, text]) => [name, read(name, text)]));
  };
  if (entry.stateful) refuse(['stateful'], 'Stateful models are not run.', 'Make the state an input and an output.');
  const shapes = readEach('shape', parseShape, 'Write "auto", or dimensions such as "(1,3,-1,200:400)".');
  const layouts = readEach('layout', parseLayouts, `Write "NHWC", or the client's and the model's: "NHWC:NCHW".`);

  const ignore = (path: KeyPath, why: string): void => context.notice([...at, ...path], 'This has no effect.', why);
  for (const [key, why] of Object.entries(NO_EFFECT)) if (key in entry) ignore([key], why);
  for (const key of Object.keys(entry.plugin_config ?? {}))
    ignore(['plugin_config', key], "It tunes OpenVINO's engine.");

  const device = entry.target_device?.trim() ?? 'CPU';
  const prefersGpu = /GPU|^AUTO$/i.test(device);
  if (!prefersGpu && !/^((AUTO|MULTI|HETERO):)?CPU$/i.test(device)) {
    ignore(['target_device'], `There is no device "${device}": the devices are "CPU", "GPU" and "AUTO".`);
  }
  if (/GPU\.[1-9]/i.test(device))
    context.notice([...at, 'target_device'], "A GPU's number has no effect.", 'The default GPU is tried.');

  // OVMS takes 0 for "not set".
  const size = String(entry.batch_size ?? 0).trim();
  const batch = /^auto$/i.test(size) ? null : parseDimension(size);
  if (batch === undefined) refuse(['batch_size'], `"${size}" is not a size.`, 'Write a number, -1, "1:8" or "auto".');
  if (batch !== 0 && shapes.size > 0) ignore(['batch_size'], '"shape" sets the batch too.');
  return { at, entry, shapes, layouts, prefersGpu, batch: batch === 0 || shapes.size > 0 ? undefined : batch };
}

function parseShape(text: string): Dimension[] | 'auto' | undefined {
  if (/^\s*auto\s*$/i.test(text)) return 'auto';
  const inside = /^[([](.*)[)\]]$/s.exec(text.trim())?.[1];
  const shape = inside?.trim() === '' ? [] : inside?.split(',').map(parseDimension);
  return shape?.includes(undefined) ? undefined : (shape as Dimension[] | undefined);
}

function parseDimension(text: string): Dimension | undefined {
  if (text.trim() === '-1') return null;
  const [, least, most = least] = /^(\d{1,9})(?:\s*:\s*(\d{1,9}))?$/.exec(text.trim()) ?? [];
  if (least === undefined || Number(least) > Number(most)) return undefined;
  return Number(least) === Number(most) ? Number(least) : [Number(least), Number(most)];
}
