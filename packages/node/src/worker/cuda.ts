import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { failure, InferloomError, reasonOf } from '@inferloom/core';
import { hasNvidia, type Machine } from './gpus';

/** The provider of onnxruntime-node 1.31 links libcudart.so.13, though its README and its install flag say 12. */
export const CUDA_NEEDS = "NVIDIA's driver, CUDA 13 and cuDNN 9";

const packageFolder = (): string => dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json'));
const libraryOf = (provider: string): string =>
  join(packageFolder(), `bin/napi-v6/linux/x64/libonnxruntime_providers_${provider}.so`);

/** The package lists CUDA whether or not its install script has fetched that provider, which pnpm does not let it do. */
export function checkCuda(machine: Machine): void {
  const refuse = (reason: string, remedy: string): never => {
    throw failure('backend-unavailable', reason, remedy);
  };
  if (machine.platform !== 'linux' || machine.arch !== 'x64')
    refuse('onnxruntime-node has CUDA only on x64 Linux.', 'Choose the backend "auto".');
  if (!hasNvidia(machine))
    refuse('CUDA needs an NVIDIA GPU, and none is visible.', 'Check "nvidia-smi", or choose the backend "auto".');
  if (machine.exists(libraryOf('cuda'))) return;
  const script = relative('.', join(packageFolder(), 'script/install.js'));
  refuse(
    "There is an NVIDIA GPU, but onnxruntime-node's CUDA provider is not installed.",
    `It needs ${CUDA_NEEDS}. Install it with: node "${script}" --onnxruntime-node-install`,
  );
}

/** ONNX Runtime says only that a provider did not load. Asked again, the system's loader names the library that is missing. */
export function withLoaderError(thrown: unknown): unknown {
  if (!(thrown instanceof InferloomError)) return thrown;
  const [vague, provider] = /\w+_(Cuda|TensorRT): Failed to load shared library\.?/.exec(thrown.reason) ?? [];
  if (!vague || !provider) return thrown;
  try {
    process.dlopen({ exports: {} }, libraryOf(provider.toLowerCase()), constants.dlopen.RTLD_NOW);
    return thrown;
  } catch (loaderError) {
    const reason = thrown.reason.replace(vague, () => reasonOf(loaderError));
    return failure(thrown.code, reason, thrown.remedy, thrown.cause);
  }
}
