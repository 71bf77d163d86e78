import type { PackCli } from '@inferloom/command/pack';
import type { Argument, Command } from 'commander';
import { addTableFlags, areTables, type TableFlags } from './flags';
import { addTrainCommand } from './train/flags';

function extendRun(run: Command): void {
  const [pipeline, inputs] = run.registeredArguments as [Argument, Argument];
  run.description('Run a pipeline on files, on folders, or on the rows of a table.');
  pipeline.description += '; for a table, a model file too';
  inputs.description += ', or tables (.csv, .tsv, .jsonl, .npy; - is stdin)';
  addTableFlags(run);
}

export const tablesCli: PackCli<TableFlags> = {
  commands: {
    add(program, shell) {
      addTrainCommand(program).action(async (table, flags) => (await import('./train/train')).trainTable(table, flags));
      program
        .command('spark-executor', { hidden: true })
        .argument('<settings>', 'JSON, from the Python package in spark/')
        .action(async (settings) => (await import('./spark/serve')).serveExecutor(JSON.parse(settings), shell));
      program
        .command('spark-trainer', { hidden: true })
        .argument('<settings>', 'JSON, from the Python package in spark/')
        .action(async (settings) => (await import('./spark/trainer')).serveTrainer(JSON.parse(settings)));
    },
  },
  flags: { run: { add: extendRun } },
  runInstead: (request) =>
    areTables(request.paths, request.flags) ? import('./run').then(({ runTables }) => runTables(request)) : undefined,
};
