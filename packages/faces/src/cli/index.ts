import type { PackCli, Shell } from '@inferloom/command';
import { between, withBatchFlags } from '@inferloom/command/flags';
import { type Command, Option } from 'commander';
import type { RemoteGallery } from '../gallery/remote';
import { IDENTIFY_RATE, MAX_IMPORT_BYTES } from '../server/defaults';
import type { RewriteFile } from './cluster';
import type { MatchFlags } from './match';
import { type OpenGallery, openOrConnect, type ReachGallery } from './open';
import type { ServeFlags } from './serve';
import { summarise } from './summarise';

const LABELLED_HELP = 'a folder with one subfolder of photos a person';
const CALIBRATION_FLAG = [
  '--calibration <FILE>',
  'thresholds for your embedder: what "calibrate --json" printed',
] as const;

const galleryOption = (): Option =>
  new Option('--gallery <FILE>', 'give each face its "match" among the people in this file or postgres:// URL');

const addMatchFlags = (command: Command, gallery = galleryOption()): Command =>
  command
    .addOption(gallery)
    .option('--false-match-rate <SHARE>', 'the share of strangers who may get a name (default: 0.01)', between(0, 1))
    .option('--threshold <COSINE>', 'a fixed threshold, in place of that rate', between(-1, 1))
    .option(...CALIBRATION_FLAG);

function addServeFlags(command: Command): void {
  // The variable keeps a database's password off the command line.
  addMatchFlags(command, galleryOption().env('INFERLOOM_GALLERY'))
    .option('--admin-token-file <FILE>', 'tokens that may manage people, as those in INFERLOOM_ADMIN_TOKENS may')
    .option(
      '--identify-rate <FACES>',
      'the faces that a token may identify a second; 0 for any',
      between(0, 1e9),
      IDENTIFY_RATE,
    )
    .option('--max-import-mb <MB>', 'the size of a gallery to import', between(0.001, 1e6), MAX_IMPORT_BYTES / 1e6);
}

function addCommands(
  program: Command,
  shell: Shell,
  openGallery: OpenGallery,
  reachGallery: ReachGallery,
  rewriteFile: RewriteFile,
): void {
  const context = { shell, reachGallery };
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
    .option('--state <FILE>', 'keep the clusters there, so that the next run embeds only new photos')
    .option('--threshold <COSINE>', 'the mean cosine at which two groups are one person', between(-1, 1))
    .option(...CALIBRATION_FLAG)
    .action(async (inputs, flags) => (await import('./cluster')).cluster(inputs, flags, shell, rewriteFile));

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
    .action(async (from, to, flags) => (await import('./copy')).copy(from, to, flags, openGallery, reachGallery));
}

const hasMatchFlags = ({ gallery, threshold, falseMatchRate, calibration }: MatchFlags): boolean =>
  (gallery ?? threshold ?? falseMatchRate ?? calibration) !== undefined;

/** The functions are the platform's, which knows how face data is stored. */
export const facesCli = (
  openGallery: OpenGallery,
  connectGallery: OpenGallery<RemoteGallery>,
  rewriteFile: RewriteFile,
): PackCli<ServeFlags> => ({
  presets: {
    faces: async (options, track) => (await import('../preset')).faces({ track, ...options }),
  },
  commands: {
    before: 'serve',
    add: (program, shell) =>
      addCommands(program, shell, openGallery, openOrConnect(openGallery, connectGallery), rewriteFile),
  },
  flags: {
    run: { before: 'json', add: (command) => addMatchFlags(command) },
    serve: { before: 'config', add: addServeFlags },
  },
  runHooks: async ({ flags }) =>
    hasMatchFlags(flags) ? (await import('./match')).matchOutputs(flags, openGallery) : undefined,
  async serve({ flags, log }) {
    const { adminTokensOf, serveGallery } = await import('./serve');
    return hasMatchFlags(flags)
      ? serveGallery(flags, openOrConnect(openGallery, connectGallery), log)
      : { options: { adminTokens: await adminTokensOf(flags) } };
  },
  summarise,
  samplePipeline: async (model) => (await import('./sample-pipeline')).samplePipeline(model),
});
