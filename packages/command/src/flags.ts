// Parsers for flags' values, and the flags that several commands share.
import type { RunOn } from '@inferloom/core';
import { type Command, InvalidArgumentError } from 'commander';
import type { PipelineOptions } from './shell';

/** What `withModelFlags` and `withRunOn` give. */
export interface ModelFlags {
  model?: Record<string, string>;
  option?: Record<string, string>;
  mirror?: string;
  cache: boolean;
  runOn?: Record<string, RunOn>;
}

export const optionsOf = ({ model, mirror, cache, runOn }: ModelFlags): PipelineOptions => ({
  models: model,
  mirror,
  cache,
  runOn,
});

export function collectPair(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write a name, then "=", then its value.');
  return { ...earlier, [name]: value };
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number of 1 or more.');
  return Number(text);
}

export function between(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Write a number from ${min} to ${max}, such as 0.5.`);
  };
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Write a port from 1 to 65535, or 0 for any that is free.');
}

export const withEngineFlags = (command: Command): Command =>
  command
    .option('--backend <NAME>', 'auto, cpu, wasm, webgpu, cuda, tensorrt, dml or coreml', 'auto')
    .option('--threads <N>', 'CPU threads for models', wholeNumber);

export const withRunOn = (command: Command): Command =>
  command.option(
    '--run-on <STEP=WHERE>',
    "override a step's runOn with local, server or auto (repeatable)",
    collectPair,
  );

export const withStoreFlags = (command: Command): Command =>
  command
    .option('--mirror <FOLDER|URL>', 'read models from a folder made by "pull", in place of the hub')
    .option('--no-cache', 'neither read nor write the cache of downloads');

export const withModelSwap = (command: Command): Command =>
  command.option('--model <NAME=SOURCE>', 'replace a model with a path, URL or hf: name (repeatable)', collectPair);

export const withModelFlags = (command: Command): Command =>
  withStoreFlags(withModelSwap(command)).option(
    '--option <NAME=YAML>',
    'set an option of a preset, such as minScore=0.8 (repeatable)',
    collectPair,
  );

/** For a command that runs a pipeline on files. */
export const withBatchFlags = (command: Command): Command =>
  withRunOn(withEngineFlags(withModelFlags(command)))
    .option('--server <URL>', 'the server for steps that run on one; its token comes from INFERLOOM_TOKEN')
    .option(
      '--jobs <N>',
      'inputs in hand at a time; more overlaps decoding with the models (default: 1; in run, 4 pictures)',
      wholeNumber,
    );
