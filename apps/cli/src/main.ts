#!/usr/bin/env node
import type { Addition, BuiltInCommand } from '@inferloom/command/pack';
import { printError } from '@inferloom/command/terminal';
import { InferloomError } from '@inferloom/core/errors';
import { Command } from 'commander';
import { version } from '../../../package.json';
import { addBuiltInCommands } from './commands';
import { PACKS } from './packs';
import { shell } from './shell';

/** Commander appends to a command's lists and prints them in order, so what a pack adds is moved to its place. */
function insert<Item extends { name(): string }>(
  command: Command,
  list: readonly Item[],
  { before, add }: Addition,
): void {
  const [items, count] = [list as Item[], list.length];
  const place = items.findIndex((item) => item.name() === before);
  add(command.optionsGroup('Options:'), shell);
  if (place >= 0) items.splice(place, 0, ...items.splice(count));
}

const program = new Command('inferloom').description('Runs pipelines of ML models.').version(version);
addBuiltInCommands(program);
for (const { commands, flags } of PACKS) {
  for (const command of program.commands) {
    const addition = flags?.[command.name() as BuiltInCommand];
    if (addition) insert(command, command.options, addition);
  }
  if (commands) insert(program, program.commands, commands);
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (!(thrown instanceof InferloomError)) throw thrown;
  printError(thrown.code, thrown.message);
  process.exitCode = 1;
}
