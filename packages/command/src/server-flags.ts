import { DEFAULT_LIMITS } from '@inferloom/serving/limits';
import { type Command, Option } from 'commander';
import { between, collect, wholeNumber, withEngineFlags } from './flags';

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
    .option('--tls-cert <FILE>', 'serve only TLS, with this PEM certificate and its intermediates')
    .option('--tls-key <FILE>', "the certificate's PEM key")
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

/** What `withWorkerFlags` gives. */
export interface WorkerFlags {
  backend: string;
  threads?: number;
  workers?: number;
  concurrency?: number;
}

/** How a server runs its pipelines. */
export const withWorkerFlags = (command: Command): Command =>
  withEngineFlags(command)
    .option('--workers <N>', 'worker processes for each pipeline (default: to suit the machine)', wholeNumber)
    .option('--concurrency <N>', "requests in each worker's hands (default: 100 ms of work)", wholeNumber);
