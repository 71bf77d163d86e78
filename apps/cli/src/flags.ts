import { type Command, InvalidArgumentError } from 'commander';

export const PIPELINE = '"faces", "classify", or a YAML or JSON config';
export const ONE_OF_OVMS = ['--pipeline <NAME>', 'the pipeline or model to take from an OVMS config'] as const;
export const OVMS_ABORT = [
  '--abort-on-zero-shards',
  'fail when a node of an OVMS config finds nothing, as OVMS does',
] as const;
export const LABELLED = 'a folder with one subfolder of photos a person';
export const CALIBRATION = 'thresholds for your embedder: what "calibrate --json" printed';

export function collectPair(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write a name, then "=", then its value.');
  return { ...earlier, [name]: value };
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number of 1 or more.');
  return Number(text);
}

export function between(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Write a number from ${least} to ${most}, such as 0.5.`);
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

export const withGalleryFlags = (command: Command): Command =>
  command
    .option('--gallery <FILE>', 'give each face its "match" among the people enrolled there')
    .option('--false-match-rate <SHARE>', 'the share of strangers who may get a name (default: 0.01)', between(0, 1))
    .option('--threshold <COSINE>', 'a fixed threshold, in place of that rate', between(-1, 1))
    .option('--calibration <FILE>', CALIBRATION);

export const withStoreFlags = (command: Command): Command =>
  command
    .option('--mirror <FOLDER|URL>', 'read models from a folder made by "pull", in place of the hub')
    .option('--no-cache', 'neither read nor write the cache of downloads');
