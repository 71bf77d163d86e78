import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../../package.json';
import { CLI, needs, ROOT } from '../../support/paths';
import { blocksIn } from './blocks';

const SCRIPTS = blocksIn('sh', 'console').map(({ place, language, code }) => ({
  place,
  code: (language === 'console' ? code.match(/(?<=^\$ ).*/gm).join('\n') : code).replaceAll('\\\n', ''),
}));
const matches = (pattern) =>
  SCRIPTS.flatMap(({ place, code }) => [...code.matchAll(pattern)].map((m) => [place, ...m]));

test('the shell examples parse, and name scripts and files that exist', () => {
  for (const { place, code } of SCRIPTS) expect(spawnSync('bash', ['-n'], { input: code }).status, place).toBe(0);
  const missing = [
    ...matches(/npm run (?!dev)(\w+)/g).filter(([, , script]) => !manifest.scripts[script]),
    ...matches(/(?<=\s|^)(?:test|deploy|examples|packages|\.ci)\/\S+/gm).filter(
      ([, path]) => !existsSync(join(ROOT, path)),
    ),
  ];
  expect(missing).toEqual([]);
});

test('each use of the command names a subcommand and flags that it has', (context) => {
  needs(context, 'slow');
  const helps = new Map();
  const helpOf = (command) => {
    if (!helps.has(command))
      helps.set(command, execFileSync(process.execPath, [CLI, ...command.split(' '), '--help'], { encoding: 'utf8' }));
    return helps.get(command);
  };
  const uses = matches(/(?<=^|\s)inferloom(?::\w+)? +((?:konduit )?[a-z]+)\b([^#|>\n]*)/gm);
  expect(uses.length).toBeGreaterThan(30);
  for (const [place, , command, rest] of uses) {
    const help = helpOf(command);
    expect(help, place).toContain(`Usage: inferloom ${command}`);
    for (const flag of rest.match(/(?<= )--?[a-z][\w-]*/g) ?? []) {
      expect(help, `${place}: ${flag}`).toMatch(new RegExp(`[ ,]${flag}(?![\\w-])`));
    }
  }
});
