#!/usr/bin/env node
import { InferloomError } from '@inferloom/core/errors';
import { Command, Option } from 'commander';
import { version } from '../../../package.json';
import { withKonduitCommands } from '../../../packages/compat/konduit/src/cli/commands';
import { withOvmsFlags } from '../../../packages/compat/ovms/src/cli/flags';
import { areTables, withTableFlags } from '../../../packages/tables/src/cli/flags';
import {
  between,
  CALIBRATION,
  collectPair,
  LABELLED,
  ONE_OF_OVMS,
  OVMS_ABORT,
  PIPELINE,
  wholeNumber,
  withEngineFlags,
  withGalleryFlags,
  withRunOn,
  withStoreFlags,
} from './flags';
import { withServeFlags } from './serve-flags';
import { printable } from './terminal';

const program = new Command('inferloom').description('Runs pipelines of ML models.').version(version);

function command(name: string, description: string): Command {
  return withStoreFlags(
    program
      .command(name)
      .description(description)
      .option('--model <NAME=SOURCE>', 'replace a model with a path, URL or hf: name (repeatable)', collectPair),
  );
}

function modelCommand(name: string, description: string): Command {
  const help = 'a setting of the model, as in a config: shapes, graph, labels… (repeatable)';
  return withStoreFlags(program.command(name).description(description).option('--set <KEY=YAML>', help, collectPair));
}

function batchCommand(name: string, description: string): Command {
  return withRunOn(withEngineFlags(command(name, description)))
    .option('--server <URL>', 'the server for steps that run on one; its token comes from INFERLOOM_TOKEN')
    .option('--jobs <N>', 'inputs in hand at a time; more overlaps decoding with the models', wholeNumber, 1);
}

function peopleCommand(name: string, description: string): Command {
  return batchCommand(name, description).option('--pipeline <CONFIG>', 'a config that gives "faces"', 'faces');
}

// Each command loads its own code, so that --help answers at once.
withTableFlags(withGalleryFlags(batchCommand('run', 'Run a pipeline on files, on folders, or on the rows of a table.')))
  .argument('<pipeline>', `${PIPELINE}; for a table, a model file too`)
  .argument('<inputs...>', 'pictures, folders, JSON files of inputs, or tables (.csv, .tsv, .jsonl, .npy; - is stdin)')
  .option('--json', 'print one JSON line an input')
  .option(...ONE_OF_OVMS)
  .option(...OVMS_ABORT)
  .option('--draw <FOLDER>', 'write each picture there, with its boxes drawn')
  .option('--input <NAME=VALUE>', 'another input of the pipeline, as JSON or text (repeatable)', collectPair)
  .action(async (pipeline, inputs, flags) =>
    areTables(inputs, flags)
      ? (await import('../../../packages/tables/src/cli/run')).runTables(pipeline, inputs, flags)
      : (await import('./run')).run(pipeline, inputs, flags),
  );

program
  .command('spark-executor', { hidden: true })
  .argument('<settings>', 'JSON, from the Python package in spark/')
  .action(async (settings) =>
    (await import('../../../packages/tables/src/cli/spark/serve')).serveExecutor(JSON.parse(settings)),
  );

peopleCommand('enrol', 'Add people to a gallery.')
  .alias('enroll')
  .argument('<folder>', LABELLED)
  .requiredOption('--gallery <FILE>', 'the gallery, which is made if need be')
  .option('--force', 'enrol a face even if it matches someone else')
  .option('--json', 'print one JSON line a photo')
  .action(async (folder, flags) => (await import('../../../packages/faces/src/cli/enrol')).enrol(folder, flags));

peopleCommand('cluster', 'Sort the faces in unlabelled photos by person.')
  .argument('<inputs...>', 'pictures or folders')
  .option('--json', 'print one JSON line a photo')
  .option('--threshold <COSINE>', 'the mean cosine at which two groups are one person', between(-1, 1))
  .option('--calibration <FILE>', CALIBRATION)
  .action(async (inputs, flags) => (await import('../../../packages/faces/src/cli/cluster')).cluster(inputs, flags));

peopleCommand('calibrate', "Measure an embedder's thresholds on labelled photos.")
  .argument('<folder>', LABELLED)
  .option('--gallery <FILE>', 'store the result in this gallery, which is made if need be')
  .option('--json', 'print the result as JSON')
  .action(async (folder, flags) =>
    (await import('../../../packages/faces/src/cli/calibrate')).calibrate(folder, flags),
  );

withServeFlags(command('serve', 'Serve pipelines over HTTP and gRPC.')).action(async (flags) =>
  (await import('./serve')).serve(flags),
);

withOvmsFlags(program.command('ovms').description('Stand in for OpenVINO Model Server, with its flags.')).action(
  async (flags) => (await import('../../../packages/compat/ovms/src/cli/serve')).ovms(flags),
);

withKonduitCommands(program.command('konduit').description('Stand in for Konduit Serving, with its commands.'));

withRunOn(command('check', 'Check a config, without loading its models.'))
  .argument('<pipeline>', PIPELINE)
  .option(...ONE_OF_OVMS)
  .action(async (pipeline, flags) => (await import('./check')).check(pipeline, flags));

modelCommand('inspect', "Show a model's format, inputs and outputs, and where it can run.")
  .argument('<model>', 'a path, URL or hf: name')
  .option('--json', 'print the report as JSON')
  .action(async (model, flags) => (await import('./inspect')).inspect(model, flags));

modelCommand('convert', "Write a model as ONNX, or print another server's config as a native one.")
  .argument('<model|config>', "a model's path, URL or hf: name; or a config of OVMS or Konduit")
  .option('-o, --output <FILE>', "the file to write (default: the model's name with .onnx; a config is printed)")
  .option(...ONE_OF_OVMS)
  .option(...OVMS_ABORT)
  .action(async (config, flags) => (await import('./convert')).convert(config, flags));

command('pull', "Copy a pipeline's models into a folder, to host yourself and read with --mirror.")
  .argument('<pipeline>', PIPELINE)
  .argument('[folder]', 'where to put them', 'models')
  .option(...ONE_OF_OVMS)
  .action(async (pipeline, folder, flags) => (await import('./pull')).pull(pipeline, folder, flags));

command('quantize', 'Make an int8 copy of a float model, from samples of what it will see.')
  .alias('quantise')
  .argument('<model>', 'a path, URL or hf: name')
  .argument('<samples>', 'a folder of pictures; of JSON files of inputs, if the pipeline takes no picture')
  .requiredOption('-o, --output <FILE>', 'the ONNX file to write')
  .option('--pipeline <CONFIG>', `what prepares the samples: ${PIPELINE} (default: the preset that suits the model)`)
  .option('--as <NAME>', "which of that pipeline's models this is, if it has several")
  .addOption(
    new Option('--for <ENGINE>', 'the engine that it should run fastest on')
      .choices(['compiled', 'onnxruntime'])
      .default('compiled'),
  )
  .option('--samples <N>', 'how many samples are enough; a quarter are held out', wholeNumber, 200)
  .option('--input <NAME=VALUE>', 'another input of the pipeline, as JSON or text (repeatable)', collectPair)
  .option('--json', 'print the report as JSON')
  .action(async (model, samples, flags) => (await import('./quantize/quantize')).quantize(model, samples, flags));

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
