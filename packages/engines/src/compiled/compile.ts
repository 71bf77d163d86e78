import { convKernel } from './kernels/conv';
import { depthwiseKernel } from './kernels/depthwise';
import { elementwiseKernel } from './kernels/elementwise';
import { pixelsKernel, planesKernel } from './kernels/import';
import { type Kernel, PARAMETER_COUNT } from './kernels/kernel';
import { borderKernel, copyKernel } from './kernels/move';
import { poolKernel } from './kernels/pool';
import type { ImportLayer, Layer, Network, View } from './network';
import { type MultiplyAdd, plainMultiplyAdd, relaxedMultiplyAdd } from './wasm/code';
import { assembleModule, MAX_PAGES, PAGE_BYTES } from './wasm/module';

/** A kernel in its module: the index of its function, and the address of its constants. */
export interface Linked extends Pick<Kernel, 'cost' | 'tiling'> {
  index: number;
  data: number;
}

/** The weights are in `memory` and nowhere else, so the model's file can be let go. */
export interface Compiled {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** Where the constants end and feature maps may go. */
  free: number;
  stages: { layer: Layer; kernel: Linked; border?: Linked }[];
  /** Takes the first stage's place when the input is given as pictures. */
  pixels: Linked;
  outputs: Map<string, View>;
}

export interface Target {
  relaxed: boolean;
  shared: boolean;
}

/** A cache line. */
export const alignUp = (bytes: number): number => Math.ceil(bytes / 64) * 64;

function kernelOf(layer: Layer, multiplyAdd: MultiplyAdd): Kernel {
  switch (layer.kind) {
    case 'import':
      return planesKernel(layer, multiplyAdd);
    case 'conv':
      return convKernel(layer, multiplyAdd);
    case 'depthwise':
      return depthwiseKernel(layer, multiplyAdd);
    case 'pool':
      return poolKernel(layer, multiplyAdd);
    case 'elementwise':
      return elementwiseKernel(layer, multiplyAdd);
    case 'copy':
      return copyKernel(layer, multiplyAdd);
  }
}

export async function compile({ layers, outputs }: Network, { relaxed, shared }: Target): Promise<Compiled> {
  const multiplyAdd = relaxed ? relaxedMultiplyAdd : plainMultiplyAdd;
  const functions = new Map<string, { index: number; code: number[] }>();
  const constants: { at: number; data: NonNullable<Kernel['data']> }[] = [];
  let free = 0;

  // Layers of the same form share a function, which the browser then optimises sooner.
  const link = ({ code, data, cost, tiling }: Kernel): Linked => {
    const key = code.join();
    const entry = functions.get(key) ?? { index: functions.size, code };
    functions.set(key, entry);
    const at = free;
    if (data) constants.push({ at, data });
    free += alignUp((data?.length ?? 0) * 4);
    return { index: entry.index, data: at, cost, tiling };
  };
  const stages = layers.map((layer) => ({
    layer: 'filters' in layer ? { ...layer, filters: new Float32Array() } : layer,
    kernel: link(kernelOf(layer, multiplyAdd)),
    border: layer.output.border > 0 ? link(borderKernel(layer.output, multiplyAdd)) : undefined,
  }));

  const pixels = link(pixelsKernel(layers[0] as ImportLayer, multiplyAdd));

  const compiling = WebAssembly.compile(
    assembleModule(
      [...functions.values()].map(({ code }) => code),
      PARAMETER_COUNT,
      shared,
    ),
  );
  const memory = new WebAssembly.Memory({ initial: Math.ceil(free / PAGE_BYTES), maximum: MAX_PAGES, shared });
  for (const { at, data } of constants) data.write(new Float32Array(memory.buffer, at, data.length));
  return { module: await compiling, memory, free, stages, pixels, outputs };
}
