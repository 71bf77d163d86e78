import { port, wholeNumber, withEngineFlags, withModelSwap } from '@inferloom/command/flags';
import { withAccessFlags } from '@inferloom/command/server-flags';
import type { Shell } from '@inferloom/command/shell';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../../../../package.json';

/** An id is used in file names, so it must not be a path. */
function plainId(text: string): string {
  if (/^\w[\w.-]{0,63}$/.test(text)) return text;
  throw new InvalidArgumentError(
    'Write up to 64 letters, digits, "_", "." or "-", with neither of the last two first.',
  );
}

function lineCount(text: string): number {
  if (/^(\d+|-1)$/.test(text)) return text === '-1' ? Infinity : Number(text);
  throw new InvalidArgumentError('Write a number of lines, or -1 for all.');
}

/** Konduit's short flags may have several letters. Commander parses those, but refuses to declare them. */
function flag(short: string, long: string, description: string): Option {
  const option = new Option(long, description);
  return Object.assign(option, { short, flags: `${short}, ${long}` });
}

/** Each action imports its own code, so that those which only read local files start quickly. */
export function addKonduitCommands(program: Command, shell: Shell): void {
  const konduit = program.command('konduit').description('Stand in for Konduit Serving, with its commands.');
  const onServer = (name: string, description: string): Command =>
    konduit.command(name).description(description).argument('<id>', "the server's id", plainId);

  const serve = withEngineFlags(konduit.command('serve').description('Serve a Konduit config.').helpOption('--help'))
    .requiredOption('-c, --config <FILE|TEXT>', 'the config, as a file or as JSON or YAML')
    .addOption(flag('-id', '--serving-id <ID>', 'its name for the other commands (default: random)').argParser(plainId))
    .option('-b, --background', 'leave it running, and return once it is ready')
    .option('-i, --instances <N>', 'worker threads (default: to suit the machine)', wholeNumber)
    .addOption(new Option('-s, --service <TYPE>', 'what to serve').choices(['inference']))
    .option('-h, --host <ADDRESS>', "the address to listen on, in place of the config's")
    .option('-p, --port <N>', "the port, in place of the config's and of KONDUIT_SERVING_PORT", port)
    .addOption(flag('-cp', '--classpath <PATH>', 'has no effect'))
    .addOption(flag('-jo', '--java-opts <TEXT>', 'has no effect'));
  withAccessFlags(withModelSwap(serve)).action(async (flags) => (await import('./serve')).serve(flags, shell));

  konduit
    .command('list')
    .description('List the running servers.')
    .action(async () => (await import('./manage')).list());

  onServer('stop', 'Stop a server, once it has answered the requests in flight.').action(async (id) =>
    (await import('./manage')).stop(id),
  );

  onServer('predict', 'Send a request, and print the answer.')
    .argument('<data...>', 'JSON; files, with commas between; or KEY=VALUE and KEY=@FILE')
    .addOption(
      flag('-it', '--input-type <TYPE>', 'json, json-file; numpy, image, nd4j, arrow; binary, binary-file, multipart'),
    )
    .addOption(flag('-pt', '--prediction-type <TYPE>', 'raw, classification, regression, yolo, ssd or rcnn'))
    .addOption(flag('-ot', '--output-type <TYPE>', 'json; numpy, nd4j, arrow; binary'))
    .option('-r, --repeat <N>', 'send it this many times', wholeNumber, 1)
    .option('-d, --debug', "print each answer's size and time, on stderr")
    .action(async (id, data, flags) => (await import('./predict')).predict(id, data, flags));

  onServer('inspect', "Print a server's config.")
    .option('-q, --query <TEXT>', 'print this text instead, with each {a.b[0].c} filled in from the config')
    .action(async (id, flags) => (await import('./manage')).inspect(id, flags));

  onServer('logs', "Print a server's log, even after it has stopped.")
    .option('-f, --follow', 'go on printing until it stops')
    .option('-l, --lines <N>', 'how many of the last lines; -1 for all', lineCount, 10)
    .action(async (id, flags) => (await import('./logs')).logs(id, flags));

  onServer('metrics', "Print a server's metrics.").action(async (id) => (await import('./manage')).metrics(id));

  konduit
    .command('config')
    .description('Print a config to fill in.')
    .addOption(new Option('-t, --types <STEPS>', 'first-generation steps, with commas between').conflicts('pipeline'))
    .option('-p, --pipeline <STEPS>', 'second-generation steps, with commas between')
    .addOption(flag('-pr', '--protocol <NAME>', 'http or grpc, with --pipeline').conflicts('types'))
    .option('-y, --yaml', 'as YAML')
    .option('-m, --minified', 'as JSON on one line')
    .option('-o, --output <FILE>', 'write it there')
    .action(async (flags) => (await import('./config')).config(flags));

  konduit
    .command('version')
    .description('Print the version.')
    .action(() => console.log(`inferloom ${version}`));
}
