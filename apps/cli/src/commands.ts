import {
  collect,
  collectPair,
  port,
  wholeNumber,
  withBatchFlags,
  withModelFlags,
  withRunOn,
  withStoreFlags,
} from '@inferloom/command/flags';
import { hostOption, withAccessFlags, withWorkerFlags } from '@inferloom/command/server-flags';
import { LOG_LEVELS } from '@inferloom/serving/node/log';
import { type Command, Option } from 'commander';
import { FORMATS } from './configs';
import { PIPELINE_HELP } from './shell';

const MODEL_HELP = 'a path, URL or hf: name';
const INPUT_FLAG = [
  '--input <NAME=VALUE>',
  'another input of the pipeline, as JSON or text (repeatable)',
  collectPair,
] as const;

/** Each action imports its own code, so that `--help` starts quickly. */
export function addBuiltInCommands(program: Command): void {
  const command = (name: string, description: string): Command => program.command(name).description(description);
  const modelCommand = (name: string, description: string): Command => {
    const help = 'a setting of the model, as in a config: shapes, graph, labels… (repeatable)';
    return withStoreFlags(command(name, description).option('--set <KEY=YAML>', help, collectPair));
  };

  withBatchFlags(command('run', 'Run a pipeline on files or folders.'))
    .argument('<pipeline>', PIPELINE_HELP)
    .argument('<inputs...>', 'pictures, videos, folders, JSON files of inputs')
    .option('--json', 'print one JSON line an input, or a frame')
    .option(...INPUT_FLAG)
    .option('--videos', 'in a folder of pictures, read the videos and animated GIFs too')
    .option('--no-videos', 'read no videos, and only the first frame of a GIF')
    .option('--no-track', "give a preset each of a video's frames as a picture of its own, with no ids")
    .action(async (pipeline, inputs, flags) => (await import('./run')).run(pipeline, inputs, flags));

  withAccessFlags(
    withRunOn(withWorkerFlags(withModelFlags(command('serve', 'Serve pipelines over HTTP and gRPC.'))))
      .requiredOption('-c, --config <PIPELINE>', `${PIPELINE_HELP} (repeatable)`, collect)
      .addOption(hostOption('--host', 'the address to listen on'))
      .option('--port <N>', 'the HTTP port', port, 8080)
      .option('--grpc-port <N>', 'the gRPC port (default: none)', port)
      .option('--offload-only', 'load only the steps with runOn: server or auto')
      .option('--share', 'hand pages the config and the models')
      .option('--watch', 'reload when a config file changes, as on SIGHUP')
      .addOption(new Option('--log-level <LEVEL>', 'what is logged').choices(LOG_LEVELS).default('info')),
  ).action(async (flags) => (await import('./serve')).serve(flags));

  withRunOn(withModelFlags(command('check', 'Check a config, without loading its models.')))
    .argument('<pipeline>', PIPELINE_HELP)
    .action(async (pipeline, flags) => (await import('./check')).check(pipeline, flags));

  modelCommand('inspect', "Show a model's format, inputs and outputs, and where it can run.")
    .argument('<model>', MODEL_HELP)
    .option('--profile', "time each of the compiler's kernels, on made-up inputs")
    .option('--json', 'print the report as JSON')
    .action(async (model, flags) => (await import('./inspect')).inspect(model, flags));

  const formats = FORMATS.map(({ name }) => name).join(' or ');
  modelCommand('convert', "Write a model as ONNX, or print another server's config as a native one.")
    .argument('<model|config>', `a model's path, URL or hf: name; or a config of ${formats}`)
    .option('-o, --output <FILE>', "the file to write (default: the model's name with .onnx; a config is printed)")
    .action(async (source, flags) => (await import('./convert')).convert(source, flags));

  withModelFlags(command('pull', "Copy a pipeline's models into a folder, to host yourself and read with --mirror."))
    .argument('<pipeline>', PIPELINE_HELP)
    .argument('[folder]', 'where to put them', 'models')
    .action(async (pipeline, folder, flags) => (await import('./pull')).pull(pipeline, folder, flags));

  withModelFlags(command('quantize', 'Make an int8 copy of a float model, from samples of what it will see.'))
    .alias('quantise')
    .argument('<model>', MODEL_HELP)
    .argument('<samples>', 'a folder of pictures; of JSON files of inputs, if the pipeline takes no picture')
    .requiredOption('-o, --output <FILE>', 'the ONNX file to write')
    .option(
      '--pipeline <CONFIG>',
      `what prepares the samples: ${PIPELINE_HELP} (default: the preset that suits the model)`,
    )
    .option('--as <NAME>', "which of that pipeline's models this is, if it has several")
    .addOption(
      new Option('--for <ENGINE>', 'the engine that it should run fastest on')
        .choices(['compiled', 'onnxruntime'])
        .default('compiled'),
    )
    .option('--samples <N>', 'how many samples are enough; a quarter are held out', wholeNumber, 200)
    .option(...INPUT_FLAG)
    .option('--json', 'print the report as JSON')
    .action(async (model, samples, flags) => (await import('./quantize/quantize')).quantize(model, samples, flags));
}
