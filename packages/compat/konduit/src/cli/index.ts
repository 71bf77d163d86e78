import type { PackCli } from '@inferloom/command/pack';
import { addKonduitCommands } from './commands';

export const konduitCli: PackCli = {
  commands: { before: 'check', add: addKonduitCommands },
  configFormat: {
    name: 'Konduit',
    keys: ['serving', 'pipeline'],
    load: async () => (await import('./config-hooks')).configHooks,
  },
  serve: async (request) =>
    request.deployments.length > 0 ? (await import('./serve-hook')).serveHook(request) : undefined,
};
