import type { PackCli } from '@inferloom/command/pack';

export const traceCli: PackCli<{ trace?: string }> = {
  flags: {
    run: {
      before: 'input',
      add: (run) => run.option('--trace <FOLDER>', "write a page there that shows each step's values"),
    },
  },
  runHooks: async ({ pipeline, flags: { trace } }) =>
    trace === undefined ? undefined : (await import('./hooks')).traceInto(trace, pipeline),
};
