// Packs the GPU benchmark with all that it needs but a Vulkan driver: see docs/reference/gpu-benchmark.md.
import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ROOT } from '../test/support/paths';
import { fetchModels, makeData } from './gpu/pack/data';
import { missingPackages } from './gpu/pack/libraries';
import { DAWN, NODE, stage } from './gpu/pack/stage';

const MOST_BYTES = 50_000_000;
const FOLDER = join(ROOT, '.cache/inferloom-gpu');
const ARCHIVE = `${FOLDER}.tar.xz`;

function refuse(reason: string): never {
  console.error(reason);
  process.exit(1);
}

if (process.platform !== 'linux' || process.arch !== 'x64') refuse('Pack on x64 Linux, since this Node is packed too.');
if (process.config.variables.node_shared_openssl)
  refuse("This Node needs its distribution's libraries. Pack with a build from nodejs.org.");
if (missingPackages().length > 0) refuse(`Run "apt-get install ${missingPackages().join(' ')}" first.`);

for (const path of [FOLDER, ARCHIVE]) rmSync(path, { recursive: true, force: true });
await stage(FOLDER, { ...(await makeData()), ...(await fetchModels()) });
execFileSync('strip', [NODE, DAWN], { cwd: FOLDER });

console.error('Compressing…');
// gzip would not bring it under the limit. The x86 filter makes machine code repeat more.
const flags = ['--use-compress-program=xz --x86 --lzma2=preset=6', '--owner=0', '--group=0', '--sort=name'];
execFileSync('tar', [...flags, '-cf', `${ARCHIVE}.part`, '-C', dirname(FOLDER), basename(FOLDER)]);
renameSync(`${ARCHIVE}.part`, ARCHIVE);
rmSync(FOLDER, { recursive: true });

const { size } = statSync(ARCHIVE);
console.log(`${ARCHIVE}: ${(size / 1e6).toFixed(1)} MB`);
if (size >= MOST_BYTES)
  refuse(`That is over the limit of ${MOST_BYTES / 1e6} MB. Node 20 is the smallest to pack with.`);
