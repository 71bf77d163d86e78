import type { PackCli, Shell } from '@inferloom/command';
import { between, withBatchFlags } from '@inferloom/command/flags';
import type { Command } from 'commander';
import type { OpenGallery } from './find-faces';
import type { MatchFlags } from './match';
import { summarise } from './summarise';

const LABELLED_HELP = 'a folder with one subfolder of photos a person';
const CALIBRATION_FLAG = [
  '--calibration <FILE>',
  'thresholds for your embedder: what "calibrate --json" printed',
] as const;

const addMatchFlags = (command: Command): Command =>
  command
    .option('--gallery <FILE>', 'give each face its "match" among the people enrolled there')
    .option('--false-match-rate <SHARE>', 'the share of strangers who may get a name (default: 0.01)', between(0, 1))
    .option('--threshold <COSINE>', 'a fixed threshold, in place of that rate', between(-1, 1))
    .option(...CALIBRATION_FLAG);

function addCommands(program: Command, shell: Shell, openGallery: OpenGallery): void {
  const context = { shell, openGallery };
  const command = (name: string, description: string): Command =>
    withBatchFlags(program.command(name).description(description)).option(
      '--pipeline <CONFIG>',
      'a config that gives "faces"',
      'faces',
    );

  command('enrol', 'Add people to a gallery.')
    .alias('enroll')
    .argument('<folder>', LABELLED_HELP)
    .requiredOption('--gallery <FILE>', 'the gallery, which is made if need be')
    .option('--force', 'enrol a face even if it matches someone else')
    .option('--json', 'print one JSON line a photo')
    .action(async (folder, flags) => (await import('./enrol')).enrol(folder, flags, context));

  command('cluster', 'Sort the faces in unlabelled photos by person.')
    .argument('<inputs...>', 'pictures or folders')
    .option('--json', 'print one JSON line a photo')
    .option('--threshold <COSINE>', 'the mean cosine at which two groups are one person', between(-1, 1))
    .option(...CALIBRATION_FLAG)
    .action(async (inputs, flags) => (await import('./cluster')).cluster(inputs, flags, shell));

  command('calibrate', "Measure an embedder's thresholds on labelled photos.")
    .argument('<folder>', LABELLED_HELP)
    .option('--gallery <FILE>', 'store the result in this gallery, which is made if need be')
    .option('--json', 'print the result as JSON')
    .action(async (folder, flags) => (await import('./calibrate')).calibrate(folder, flags, context));

  program
    .command('gallery')
    .description('Move a gallery between stores.')
    .command('copy')
    .description('Copy a gallery whole.')
    .argument('<from>', 'a .json file, a .db file or a postgres:// URL')
    .argument('<to>', 'another of those, which is made if need be')
    .option('--merge', 'add to a gallery that has people, joining those of the same name')
    .action(async (from, to, flags) => (await import('./copy')).copy(from, to, flags, openGallery));
}

const hasMatchFlags = ({ gallery, threshold, falseMatchRate, calibration }: MatchFlags): boolean =>
  (gallery ?? threshold ?? falseMatchRate ?? calibration) !== undefined;

/** `openGallery` is the platform's, which knows where galleries are stored. */
export const facesCli = (openGallery: OpenGallery): PackCli<MatchFlags> => ({
  presets: {
    faces: async (options, track) => (await import('../preset')).faces({ track, ...options }),
  },
  commands: { before: 'serve', add: (program, shell) => addCommands(program, shell, openGallery) },
  flags: { run: { before: 'json', add: addMatchFlags }, serve: { before: 'config', add: addMatchFlags } },
  runHooks: async ({ flags }) =>
    hasMatchFlags(flags) ? (await import('./match')).matchOutputs(flags, openGallery) : undefined,
  serve: async ({ flags, log }) =>
    hasMatchFlags(flags) ? (await import('./match')).serveGallery(flags, openGallery, log) : undefined,
  summarise,
  samplePipeline: async (model) => (await import('./sample-pipeline')).samplePipeline(model),
});
