import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { CLI, needs, ROOT } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { BLOCKS, blocksIn } from './blocks';

const inferloom = (cwd, ...args) => promisify(execFile)(process.execPath, [CLI, ...args], { cwd });

/** A config around an example that shows only its models, or one group. */
function completed(part) {
  const found = { use: 'faces.align', in: { image: 'image', landmarks: 'landmarks' } };
  const face = { segment: 'number', due: 'boolean' };
  const inputs = { image: 'image', landmarks: [{ x: 'number', y: 'number' }], face };
  return part.models
    ? { inputs, ...part, steps: { crop: found }, outputs: { crop: 'crop.image' } }
    : { inputs, models: { embedder: './e.onnx' }, steps: { crop: found, ...part }, outputs: { crop: 'crop.image' } };
}

/** A folder with the package, and the examples whose first line names their file. */
function project(context) {
  const folder = scratchFolder(context);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/inferloom'));
  symlinkSync(join(ROOT, 'node_modules/zod'), join(folder, 'node_modules/zod'));
  for (const { code } of BLOCKS) {
    const [, name] = /^(?:\/\/|#) (\w+\.(?:ts|yaml))\n/.exec(code) ?? [];
    if (name) writeFileSync(join(folder, name), code);
  }
  return folder;
}

test.for(blocksIn('yaml'))('the config at $place passes "inferloom check"', async ({ code }, context) => {
  needs(context, 'slow');
  const folder = project(context);
  const config = parse(code);
  writeFileSync(join(folder, 'example.yaml'), config.steps ? code : stringify(completed(config)));
  await expect(inferloom(folder, 'check', 'example.yaml')).resolves.toMatchObject({ stderr: '' });
});

test('the step of own-steps.md gives what the page says', async (context) => {
  const folder = project(context);
  const boxes = [
    { width: 2, height: 2 },
    { width: 4, height: 5 },
  ];
  writeFileSync(join(folder, 'boxes.json'), JSON.stringify({ boxes }));
  const { stdout } = await inferloom(folder, 'run', 'areas.yaml', 'boxes.json', '--json');
  expect(JSON.parse(stdout).outputs).toEqual({ large: [{ area: 20 }] });
});
