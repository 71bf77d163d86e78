import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';

const FOLDER = '/usr/lib/x86_64-linux-gnu';

/** Vulkan's loader, and what NVIDIA's driver loads but does not bring, by their Debian packages. */
const LIBRARIES = { libvulkan1: 'libvulkan.so.1', libegl1: 'libEGL.so.1', libxext6: 'libXext.so.6' };
/** These belong to the machine's own C library. */
const GLIBC = /^lib(c|m|dl|rt|pthread)\.so/;

export const missingPackages = (): string[] =>
  Object.entries(LIBRARIES).flatMap(([name, file]) => (existsSync(join(FOLDER, file)) ? [] : name));

/** The paths of those libraries, and of all that they link. */
export function findLibraries(): string[] {
  const paths = Object.values(LIBRARIES).map((file) => join(FOLDER, file));
  const linked = execFileSync('ldd', paths, { encoding: 'utf8' }).match(/(?<==> )\/\S+/g) ?? [];
  return [...new Set([...paths, ...linked])].filter((path) => !GLIBC.test(basename(path)));
}
