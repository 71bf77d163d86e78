import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Backend } from '@inferloom/engines/opened';

/** What can be seen of a machine without loading a driver, which is slow and may write to stderr. */
export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  env: NodeJS.ProcessEnv;
  exists(path: string): boolean;
  /** The names in a folder; none if it cannot be read. */
  list(folder: string): string[];
  /** A file's text, or where a link points; empty if it cannot be read. */
  read(path: string): string;
  follow(link: string): string;
}

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export const thisMachine: Machine = {
  platform: process.platform,
  arch: process.arch,
  env: process.env,
  exists: existsSync,
  list: (folder) => orElse(() => readdirSync(folder), []),
  read: (path) => orElse(() => readFileSync(path, 'utf8'), ''),
  follow: (link) => orElse(() => readlinkSync(link), ''),
};

/** The PCI ids of AMD, NVIDIA and Intel. A virtual machine's display has a render node too. */
const MAKERS = ['0x1002', '0x10de', '0x8086'];

/** On Linux, or under WSL. */
export function hasNvidia({ exists, env }: Machine): boolean {
  const isHidden = ['', '-1'].includes(env.CUDA_VISIBLE_DEVICES?.trim() as string);
  return !isHidden && (exists('/dev/nvidiactl') || exists('/usr/lib/wsl/lib/libcuda.so.1'));
}

function hasRenderNode({ list, read }: Machine): boolean {
  return list('/dev/dri').some(
    (node) => node.startsWith('renderD') && MAKERS.includes(read(`/sys/class/drm/${node}/device/vendor`).trim()),
  );
}

/** Looks where Vulkan's loader looks for the manifests of drivers. */
function vulkanDrivers({ env, exists, list }: Machine): string[] {
  const split = (...lists: (string | undefined)[]): string[] => lists.join(':').split(':').filter(Boolean);
  const only = env.VK_DRIVER_FILES || env.VK_ICD_FILENAMES;
  if (only) return split(only).filter(exists);
  const roots = split(
    env.XDG_CONFIG_HOME || `${env.HOME}/.config`,
    env.XDG_CONFIG_DIRS || '/etc/xdg',
    '/etc',
    env.XDG_DATA_HOME || `${env.HOME}/.local/share`,
    env.XDG_DATA_DIRS || '/usr/local/share:/usr/share',
    // NixOS builds its loader to look here.
    '/run/opengl-driver/share',
  );
  return [...split(env.VK_ADD_DRIVER_FILES).filter(exists), ...roots.flatMap((root) => list(`${root}/vulkan/icd.d`))];
}

/** Without one, WebGPU would fail noisily. */
export const hasVulkanDriver = (machine: Machine): boolean => vulkanDrivers(machine).length > 0;

/** A container is often given an NVIDIA card for CUDA alone, and Dawn would then try the drivers of other makers. */
export const isForWebGpu = (providers: Backend[], machine: Machine): boolean =>
  providers.some((provider) => provider !== 'cuda' || vulkanDrivers(machine).some((name) => name.includes('nvidia')));

/** The providers of onnxruntime-node that may find a real GPU here, best first. */
export function findProviders(machine: Machine): Backend[] {
  const { platform, arch } = machine;
  // DirectML refuses a software adapter by itself, and Metal has none.
  if (platform === 'win32') return ['dml'];
  if (platform === 'darwin' && arch === 'arm64') return ['webgpu', 'coreml'];
  if (platform !== 'linux' || arch !== 'x64') return [];
  return [...(hasNvidia(machine) ? ['cuda' as const] : []), ...(hasRenderNode(machine) ? ['webgpu' as const] : [])];
}

/**
 * ONNX Runtime does not tell which adapter it took, and takes a software one when a GPU has no Vulkan driver. A real
 * driver holds its device open for as long as a session lasts.
 */
export function isGpuInUse({ platform, list, follow }: Machine): boolean {
  const isDevice = (descriptor: string): boolean =>
    /^\/dev\/(dri\/|nvidia\d)/.test(follow(`/proc/self/fd/${descriptor}`));
  return platform !== 'linux' || list('/proc/self/fd').some(isDevice);
}
