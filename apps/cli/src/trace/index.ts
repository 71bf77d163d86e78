import type { PackCli } from '@inferloom/command/pack';
import { Option } from 'commander';

const HELP = "write a page there that shows each step's values";

export const traceCli: PackCli<{ trace?: string }> = {
  flags: {
    run: {
      before: 'input',
      // Runs that overlap would count each other's time.
      add: (run) => run.addOption(new Option('--trace <FOLDER>', HELP).implies({ jobs: 1 })),
    },
  },
  runHooks: async ({ pipeline, flags: { trace } }) =>
    trace === undefined ? undefined : (await import('./hooks')).traceInto(trace, pipeline),
};
