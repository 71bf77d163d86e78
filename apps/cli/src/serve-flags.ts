import { DEFAULT_LIMITS } from '@inferloom/serving/limits';
import { LOG_LEVELS } from '@inferloom/serving/node/log';
import { type Command, Option } from 'commander';
import {
  between,
  collect,
  OVMS_ABORT,
  PIPELINE,
  port,
  wholeNumber,
  withEngineFlags,
  withGalleryFlags,
  withRunOn,
} from './flags';

const megabytes = between(0.001, 2000);
const { maxBodyBytes, maxHeldBytes, maxTensorBytes, ...counts } = DEFAULT_LIMITS;

/** Who may use a server, and how much they may ask of it. */
export const withAccessFlags = (command: Command): Command =>
  command
    .optionsGroup('Access:')
    .option('--token <TOKEN>', 'a bearer token (repeatable); INFERLOOM_TOKENS keeps them off the command line', collect)
    .option('--token-file <FILE>', 'a file of tokens, one a line')
    .option('--cors <ORIGIN>', 'an origin whose pages may call the server, or * (repeatable)', collect)
    .option('--allow-host <NAME>', 'a name that a server on loopback with no token goes by (repeatable)', collect)
    .optionsGroup('Limits:')
    .option('--max-body-mb <MB>', "a request's body", megabytes, maxBodyBytes / 1e6)
    .option(
      '--max-held-mb <MB>',
      'all the bodies in hand, and the answers that wait to be read',
      between(0.001, 1e6),
      maxHeldBytes / 1e6,
    )
    .option('--max-tensor-mb <MB>', "a request's tensors", megabytes, maxTensorBytes / 1e6)
    .option('--max-pixels <N>', "a request's pictures", wholeNumber, counts.maxPixels)
    .option('--max-items <N>', 'the items of a forEach', wholeNumber, counts.maxItems)
    .option('--max-nesting <N>', 'the depth of JSON', wholeNumber, counts.maxNesting)
    .option('--max-values <N>', 'the values in JSON', wholeNumber, counts.maxValues)
    .option('--max-queue <N>', 'the requests that wait for one pipeline', wholeNumber, counts.maxQueue)
    .option(
      '--max-batch <N>',
      "the requests in one worker's hands, and the items in a batch",
      wholeNumber,
      counts.maxBatch,
    )
    .option('--timeout-ms <MS>', "a request's deadline", wholeNumber, counts.timeoutMs);

export const hostOption = (flag: string, what: string): Option =>
  new Option(`${flag} <ADDRESS>`, `${what}; 0.0.0.0 for all`).default('127.0.0.1').env('INFERLOOM_HOST');

/** How pipelines are run. */
export const withWorkerFlags = (command: Command): Command =>
  withEngineFlags(command)
    .option('--workers <N>', 'worker processes for each pipeline (default: to suit the machine)', wholeNumber)
    .option('--concurrency <N>', "requests in each worker's hands (default: 100 ms of work)", wholeNumber)
    .option(
      '--preload <N>',
      "how many of an OVMS config's pipelines and models load before their first request",
      wholeNumber,
      8,
    )
    .option(...OVMS_ABORT);

export const withServeFlags = (command: Command): Command =>
  withAccessFlags(
    withGalleryFlags(withRunOn(withWorkerFlags(command)))
      .requiredOption('-c, --config <PIPELINE>', `${PIPELINE} (repeatable)`, collect)
      .addOption(hostOption('--host', 'the address to listen on'))
      .option('--port <N>', 'the HTTP port', port, 8080)
      .option('--grpc-port <N>', 'the gRPC port (default: none)', port)
      .option('--offload-only', 'load only the steps with runOn: server or auto')
      .option('--share', 'hand pages the config and the models')
      .option('--watch', 'reload when a config file changes, as on SIGHUP')
      .addOption(new Option('--log-level <LEVEL>', 'what is logged').choices(LOG_LEVELS).default('info')),
  );
