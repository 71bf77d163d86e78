import { between, wholeNumber } from '@inferloom/command/flags';
import { hostOption, withAccessFlags, withWorkerFlags } from '@inferloom/command/server-flags';
import { type Command, InvalidArgumentError, Option } from 'commander';

/** Each sets the key of the same name in a model's config, except the first two. */
export const MODEL_FLAGS = {
  model_name: ['<NAME>', 'its name in requests'],
  model_path: ['<FOLDER>', 'the folder of its numbered versions'],
  shape: ['<SHAPE>', '"auto", "(1,3,224,224)", or JSON with one for each input'],
  batch_size: ['<N>', 'a number, a range such as 1:8, -1 or "auto"'],
  layout: ['<LAYOUT>', 'such as NHWC:NCHW, or JSON with one for each tensor'],
  model_version_policy: ['<JSON>', 'such as {"all":{}} (default: the latest)'],
  target_device: ['<DEVICE>', 'CPU, GPU or AUTO'],
  nireq: ['<N>', 'no effect'],
  plugin_config: ['<JSON>', 'no effect'],
  stateful: ['[BOOL]', 'refused: stateful models are not run'],
  idle_sequence_cleanup: ['[BOOL]', 'no effect'],
  low_latency_transformation: ['[BOOL]', 'no effect'],
  max_sequence_number: ['<N>', 'no effect'],
} as const;

/** Flags that are accepted and ignored, each with the advice for its notice. */
export const IGNORED_FLAGS = {
  grpc_workers: 'Models run on --workers threads.',
  rest_workers: 'Models run on --workers threads.',
  grpc_max_threads: 'Models run on --workers threads.',
  grpc_memory_quota: 'Use --max-held-mb.',
  grpc_channel_arguments: 'The size of a message is set by --max-body-mb.',
  cache_dir: 'No compiled model is kept.',
  cpu_extension: 'Native code is not loaded.',
  sequence_cleaner_poll_wait_minutes: 'There are no stateful models.',
  custom_node_resources_cleaner_interval_seconds: 'Custom nodes hold no pools.',
};

export const LOG_LEVELS = { TRACE: 'info', DEBUG: 'info', INFO: 'info', WARNING: 'warn', ERROR: 'error' } as const;

/** In OVMS, 0 disables the port. */
function port(text: string): number | 'any' {
  if (text === 'any') return text;
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Write a port from 1 to 65535, 0 for none, or "any" for one that is free.');
}

function boolean(text: string): boolean {
  if (/^(true|false|1|0)$/i.test(text)) return /^(true|1)$/i.test(text);
  throw new InvalidArgumentError('Write true or false.');
}

function logLevel(text: string): string {
  if (Object.hasOwn(LOG_LEVELS, text.toUpperCase())) return text.toUpperCase();
  throw new InvalidArgumentError(`Write one of ${Object.keys(LOG_LEVELS).join(', ')}.`);
}

export const ABORT_FLAG = [
  '--abort-on-zero-shards',
  'fail when a node of an OVMS config finds nothing, as OVMS does',
] as const;

export interface RepositoryFlags {
  preload: number;
  abortOnZeroShards?: boolean;
}

/** For the commands that serve an OVMS config. */
export function addRepositoryFlags(command: Command): Command {
  const help = "how many of an OVMS config's pipelines and models load before their first request";
  return command.option('--preload <N>', help, wholeNumber, 8).option(...ABORT_FLAG);
}

export function withOvmsFlags(command: Command): Command {
  command
    .option('--config_path <FILE>', "OVMS's config.json")
    .option('--port <N>', 'the gRPC port; 0 for none, "any" for a free one', port, 9178)
    .option('--rest_port <N>', 'the HTTP port; likewise', port, 0)
    .addOption(hostOption('--grpc_bind_address', 'the address for gRPC'))
    .addOption(hostOption('--rest_bind_address', 'the address for HTTP'))
    .option('--file_system_poll_wait_seconds <S>', 'how often to look for changes; 0 for never', between(0, 1e6), 1)
    .option('--metrics_enable [BOOL]', 'serve the ovms_* metrics at /metrics', boolean)
    .option('--metrics_list <NAMES>', 'those to serve, with commas between')
    .option('--log_level <LEVEL>', Object.keys(LOG_LEVELS).join(', '), logLevel, 'INFO')
    .option('--log_path <FILE>', 'append the log there too')
    .optionsGroup('One model, in place of a config:');
  for (const [name, [value, description]] of Object.entries(MODEL_FLAGS)) {
    const option = new Option(`--${name} ${value}`, description).conflicts('config_path');
    command.addOption(value === '[BOOL]' ? option.argParser(boolean) : option);
  }
  command.optionsGroup('Taken, with a notice:');
  for (const name of Object.keys(IGNORED_FLAGS)) command.option(`--${name} <VALUE>`, 'no effect');
  return withAccessFlags(addRepositoryFlags(withWorkerFlags(command.optionsGroup('Running:'))));
}
