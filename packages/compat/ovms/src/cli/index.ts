import type { PackCli } from '@inferloom/command/pack';
import { failure } from '@inferloom/core/errors';
import type { Command } from 'commander';
import { ABORT_FLAG, addRepositoryFlags, type RepositoryFlags, withOvmsFlags } from './flags';

const addPipelineFlag = (command: Command): Command =>
  command.option('--pipeline <NAME>', 'the pipeline or model to take from an OVMS config');

const addRunFlags = (command: Command): Command => addPipelineFlag(command).option(...ABORT_FLAG);

export const ovmsCli: PackCli<RepositoryFlags & { pipeline?: string }> = {
  commands: {
    before: 'check',
    add: (program, shell) =>
      withOvmsFlags(program.command('ovms').description('Stand in for OpenVINO Model Server, with its flags.')).action(
        async (flags) => (await import('./serve')).ovms(flags, shell),
      ),
  },
  flags: {
    run: { before: 'input', add: addRunFlags },
    serve: { before: 'run-on', add: addRepositoryFlags },
    check: { add: addPipelineFlag },
    convert: { add: addRunFlags },
    pull: { add: addPipelineFlag },
  },
  configFormat: {
    name: 'OVMS',
    keys: ['model_config_list'],
    optionsOf: ({ pipeline, abortOnZeroShards }) => ({ pipeline, abortOnZeroShards }),
    load: async () => (await import('./config-hooks')).configHooks,
  },
  async serve(request) {
    if (request.deployments.length > 0) return (await import('./serve')).serveRepositories(request);
    if (request.flags.abortOnZeroShards)
      throw failure('invalid-options', '--abort-on-zero-shards is for an OVMS config.', 'Leave it out.');
  },
};
