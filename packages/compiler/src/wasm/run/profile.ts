// Times each kernel of a program, on one thread. Only the command imports this, so a page never downloads it.

import { sizeOf, type Tensors } from '@inferloom/core';
import { type ExportKernel, isLayer, type Kernel, type Layer, type ReferenceKernel } from '../../program/kernels';
import type { Program } from '../../program/program';
import { RunValues } from '../../run/values';
import type { Stage } from '../artifact';
import type { Linked } from '../call';
import { emit } from '../emit/emit';
import type { Target } from '../emit/target';
import type { Functions } from '../memory';
import { threadPools } from './pool';
import { openSession } from './session';

const [FEWEST_RUNS, MOST_RUNS, ENOUGH_MS] = [3, 50, 1000];

export interface KernelTime {
  /** Its place in the order of a run. */
  index: number;
  /** A layer's kind, or a reference operator's name. */
  name: string;
  isCompiled: boolean;
  /** Its window, its method, and the operations that are fused into it. */
  details: string[];
  /** Of its output. A layer's is [N,C,H,W]. */
  shape: number[];
  multiplyAdds?: number;
  ms: number;
}

/** Each time is the best of the runs, which other work on the machine disturbs least. */
export interface Profile {
  runs: number;
  /** The sum of the other times. */
  ms: number;
  /** What a run spends between kernels, mostly on copying tensors into and out of the module's memory. */
  otherMs: number;
  /** The slowest first. */
  kernels: KernelTime[];
}

function describe(
  layer: Layer,
  { layer: stored }: Stage,
  shape: number[],
): Pick<KernelTime, 'details' | 'multiplyAdds'> {
  const fused = layer.epilogue.map((each) => ('curve' in each ? each.curve : 'by' in each ? each.by : each.kind));
  if (!('filters' in layer)) return { details: [...('method' in layer ? [layer.method] : []), ...fused] };
  const { window, input, groups } = layer;
  const method = 'winograd' in stored && stored.winograd ? 'Winograd' : stored.input.integers ? 'int8' : [];
  return {
    details: [`${window.size.join('×')} from ${input.channels}`, method, fused].flat(),
    multiplyAdds: (sizeOf(shape) * sizeOf(window.size) * input.channels) / groups,
  };
}

export async function profile(program: Program, target: Target, feeds: Tensors): Promise<Profile> {
  const [executable, instance] = await emit(program, target, false);
  let spent = new Map<Kernel, number>();
  function timed(kernel: Kernel, work: () => void): void {
    const start = performance.now();
    work();
    spent.set(kernel, (spent.get(kernel) ?? 0) + performance.now() - start);
  }

  // Layers share functions, so each gets indices of its own, for wrappers that count their time as that layer's.
  const functions: Functions = { ...instance.functions };
  let count = executable.code.lengths.length;
  const stages = executable.stages.map((stage): Stage => {
    function wrap({ index, data }: Linked): Linked {
      functions[count] = (call, scratch) => timed(stage.layer, () => instance.functions[index]?.(call, scratch));
      return { index: count++, data };
    }
    const variants = (['pixels', 'careful', 'narrow', 'border'] as const).map((name) => [
      name,
      stage[name] && wrap(stage[name]),
    ]);
    return { ...stage, ...Object.fromEntries(variants), kernels: stage.kernels.map(wrap) };
  });

  let latest: RunValues | undefined;
  class TimedValues extends RunValues {
    override runReference(kernel: ReferenceKernel): void {
      timed(kernel, () => super.runReference(kernel));
    }
    override runExport(kernel: ExportKernel): void {
      latest = this;
      timed(kernel, () => super.runExport(kernel));
    }
  }

  const startHelper = (): never => {
    throw new Error('A profile has one thread.');
  };
  const pool = threadPools({ threads: 1, startHelper })({ ...instance, functions }, executable);
  const session = await openSession({ ...executable, stages }, pool, TimedValues);
  const wanted = program.outputs.map(({ name }) => name);
  // The first run makes the plans and compiles the code.
  await session.run(feeds, wanted);
  const runs: { ms: number; spent: typeof spent }[] = [];
  for (let total = 0; runs.length < FEWEST_RUNS || (runs.length < MOST_RUNS && total < ENOUGH_MS); ) {
    spent = new Map();
    const start = performance.now();
    await session.run(feeds, wanted);
    runs.push({ ms: performance.now() - start, spent });
    total += performance.now() - start;
  }
  await session.dispose();

  const values = latest as RunValues;
  const layers = program.kernels.filter(isLayer);
  const kernels = executable.program.kernels.map((kernel, index): KernelTime => {
    const ms = Math.min(...runs.map((run) => run.spent.get(kernel) ?? 0));
    if (!isLayer(kernel)) {
      const name = kernel.kind === 'export' ? kernel.kind : kernel.op;
      return { index, name, isCompiled: false, details: [], shape: [...values.get(kernel.output).shape], ms };
    }
    const { batch, size } = values.extentOf(kernel.output);
    const [shape, at] = [[batch, kernel.output.channels, ...size], stages.findIndex(({ layer }) => layer === kernel)];
    return {
      index,
      name: kernel.kind,
      isCompiled: true,
      ...describe(layers[at] as Layer, stages[at] as Stage, shape),
      shape,
      ms,
    };
  });
  const otherMs = Math.min(...runs.map((run) => [...run.spent.values()].reduce((rest, ms) => rest - ms, run.ms)));
  kernels.sort((a, b) => b.ms - a.ms);
  return { runs: runs.length, ms: kernels.reduce((sum, { ms }) => sum + ms, otherMs), otherMs, kernels };
}
