#!/usr/bin/env node
import { InferloomError } from '@inferloom/core/errors';
import { Command, InvalidArgumentError } from 'commander';
import { version } from '../../../package.json';
import { printable } from './terminal';

const PIPELINE = '"faces", "classify", or a YAML or JSON config';

function collectPair(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write a name, then "=", then its value.');
  return { ...earlier, [name]: value };
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number of 1 or more.');
  return Number(text);
}

const program = new Command('inferloom').description('Runs pipelines of ML models.').version(version);

function command(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<pipeline>', PIPELINE)
    .option('--model <NAME=SOURCE>', 'replace a model with a path, URL or hf: name (repeatable)', collectPair)
    .option('--mirror <FOLDER|URL>', 'read models from a folder made by "pull", in place of the hub')
    .option('--no-cache', 'neither read nor write the cache of downloads');
}

// Each command loads its own code, so that --help answers at once.
command('run', 'Run a pipeline on files, and on the files in folders.')
  .argument('<inputs...>', 'pictures or folders; JSON files of inputs, if the pipeline takes no picture')
  .option('--json', 'print one JSON line an input')
  .option('--draw <FOLDER>', 'write each picture there, with its boxes drawn')
  .option('--input <NAME=VALUE>', 'another input of the pipeline, as JSON or text (repeatable)', collectPair)
  .option('--backend <NAME>', 'auto, cpu, wasm, webgpu, cuda, tensorrt, dml or coreml', 'auto')
  .option('--threads <N>', 'CPU threads for models', wholeNumber)
  .option('--jobs <N>', 'inputs in hand at a time; more overlaps decoding with the models', wholeNumber, 1)
  .action(async (pipeline, inputs, flags) => (await import('./run')).run(pipeline, inputs, flags));

command('check', 'Check a config, without loading its models.').action(async (pipeline, flags) =>
  (await import('./check')).check(pipeline, flags),
);

command('pull', "Copy a pipeline's models into a folder, to host yourself and read with --mirror.")
  .argument('[folder]', 'where to put them', 'models')
  .action(async (pipeline, folder, flags) => (await import('./pull')).pull(pipeline, folder, flags));

// A reader such as `head` may stop listening.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (!(thrown instanceof InferloomError)) throw thrown;
  console.error(`error (${thrown.code}): ${printable(thrown.message)}`);
  process.exitCode = 1;
}
