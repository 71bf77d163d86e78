import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../test/support/paths';
import { scratchFolder } from '../../test/support/scratch';
import { SOFTWARE_VULKAN } from '../../test/support/vulkan';
import { makeData } from '../gpu/pack/data';
import { missingPackages } from '../gpu/pack/libraries';
import { stage } from '../gpu/pack/stage';

test("the archive's files run with an empty environment, check a software adapter, and refuse to time it", async (context) => {
  needs(context, 'slow');
  context.skip(!SOFTWARE_VULKAN, "needs Chromium's software Vulkan driver");
  context.skip(missingPackages().length > 0, `needs ${missingPackages().join(' and ')}`);
  const cwd = scratchFolder(context);
  await stage(cwd, await makeData());
  const run = (driver, only) =>
    spawnSync('./run', ['--only', only], { cwd, env: { VK_DRIVER_FILES: driver }, encoding: 'utf8' });

  const { status, stdout, stderr } = run(SOFTWARE_VULKAN, 'two layers|warp');
  expect(status, stderr).toBe(0);
  expect(readFileSync(join(cwd, 'gpu-benchmark.md'), 'utf8')).toBe(stdout);
  expect(stdout).toMatch(/Adapter: swiftshader.*No times: this adapter is software/s);
  expect(stdout + stderr).not.toMatch(/\bms\b/);
  expect(stdout.match(/^\| (Two|Warp).*/gm).map((line) => line.replace(/^\|.*?\| | \(.*| \|$/g, ''))).toEqual([
    'onnxruntime-web, WASM |  | reference',
    'inferloom, WASM | compiled | right',
    'onnxruntime-web, WebGPU |  | right',
    'onnxruntime-web, WebGPU, graph capture |  | right',
    'inferloom, WebGPU | compiled | right',
    'inferloom, JavaScript |  | reference',
    'inferloom, WebGPU |  | right',
  ]);

  expect(run('none.json', 'warp')).toMatchObject({ status: 1, stderr: expect.stringContaining('no Vulkan adapter') });
  // The face models were left out.
  expect(run(SOFTWARE_VULKAN, 'yunet')).toMatchObject({ status: 1, stdout: expect.stringContaining('FAILED') });
}, 600_000);
