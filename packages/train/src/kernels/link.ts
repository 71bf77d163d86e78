// Compiles the kernels of one network into a module with its own memory.
import type { Code } from '@inferloom/compiler/wasm/assembler/code';
import { assembleModule } from '@inferloom/compiler/wasm/assembler/module';
import { CALL_WORDS, writeCall } from '@inferloom/compiler/wasm/call';
import { hasRelaxedSimd, targetOf } from '@inferloom/compiler/wasm/emit/target';
import { assembleKernel, type Context, type KernelCode } from '@inferloom/compiler/wasm/kernels/kernel';
import { roundUp } from '@inferloom/compiler/wasm/layers';
import { CACHE_LINE, createMemory, type Functions, instantiate } from '@inferloom/compiler/wasm/memory';
import { failure, reasonOf } from '@inferloom/core';
import type { Settings } from '../settings';
import type { Task } from '../target';
import { adam } from './adam';
import { backward, forward, forwardInTraining } from './layers';
import { type Layout, type PlacedLayer, TILE_ROWS } from './layout';
import { crossEntropy, squaredError } from './losses';
import { weightGradients } from './products';

/** Each function works on the batch that is in memory, of so many rows. */
export interface Kernels {
  memory: ArrayBuffer;
  predict(rows: number): void;
  /** Forwards, backwards, and a step of Adam. */
  step(rows: number): void;
}

export function linkKernels(layout: Layout, task: Task, settings: Settings): Kernels {
  const target = targetOf(hasRelaxedSimd());
  const kernels: KernelCode[] = [];
  const add = (write: (context: Context) => Code): number => kernels.push(assembleKernel(target, write)) - 1;
  const { layers, line } = layout;
  const [hidden, last] = [layers.slice(0, -1), layers.at(-1) as PlacedLayer];
  const head = [
    add((context) => forward(context, layout, last)),
    add((context) => (task === 'classification' ? crossEntropy : squaredError)(context, layout, last)),
  ];
  const predict = [...hidden.map((layer) => add((it) => forward(it, layout, layer, settings.activation))), ...head];
  const step = [
    ...hidden.map((layer) => add((it) => forwardInTraining(it, layout, layer, settings))),
    ...head,
    ...hidden.map((layer, i) => add((it) => backward(it, layout, layer, layers[i + 1] as PlacedLayer))).reverse(),
    ...layers.map((layer) => add((it) => weightGradients(it, line, layer))),
    add((it) => adam(it, layout, settings)),
  ];

  // The record of the call comes after the layout, and then each kernel's constants.
  const call = layout.end;
  const constants = kernels.flatMap((kernel) => kernel.constants);
  let at = call + roundUp(CALL_WORDS * 4, CACHE_LINE);
  const { memory, functions } = start(kernels, at + constants.reduce((sum, { byteLength }) => sum + byteLength, 0));
  const words = new Int32Array(memory);
  const linked = kernels.map((kernel, index) => {
    const data = at;
    for (const { buffer, byteLength } of kernel.constants) {
      words.set(new Int32Array(buffer), at / 4);
      at += byteLength;
    }
    return { index, data };
  });
  const runner = (indices: number[]) => (rows: number) => {
    const bytes = roundUp(rows, TILE_ROWS) * 4;
    for (const index of indices) {
      writeCall(words, call / 4, linked[index] as (typeof linked)[number], [0, bytes], [0, 0], []);
      functions[index]?.(call, 0);
    }
  };
  return { memory, predict: runner(predict), step: runner(step) };
}

function start(kernels: KernelCode[], bytes: number): { memory: ArrayBuffer; functions: Functions } {
  try {
    const module = new WebAssembly.Module(assembleModule(kernels.map(({ code }) => code)));
    const { memory, functions } = instantiate(module, createMemory(bytes, false));
    return { memory: memory.buffer, functions };
  } catch (thrown) {
    const remedy = `It needs WebAssembly with SIMD, and ${Math.ceil(bytes / 1e6)} MB of memory.`;
    throw failure('backend-unavailable', `Training cannot start: ${reasonOf(thrown)}`, remedy, thrown);
  }
}
