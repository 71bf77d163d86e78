import { setFlagsFromString } from 'node:v8';
import { formatTable, type Row } from '@inferloom/command/table';
import { plural } from '@inferloom/command/terminal';
import { enableRelaxedSimd } from '@inferloom/compiler/node/relaxed-simd';
import { schedule } from '@inferloom/compiler/schedule/schedule';
import { hasRelaxedSimd, targetOf } from '@inferloom/compiler/wasm/emit/target';
import { type KernelTime, type Profile, profile } from '@inferloom/compiler/wasm/run/profile';
import { mapValues } from '@inferloom/core';
import { withoutTexts } from '@inferloom/engines/compiled/texts';
import { sampleInputs } from '@inferloom/engines/time-session';
import type { GraphModel } from '@inferloom/graph/model';

export interface ModelProfile extends Profile {
  simd: 'relaxed' | 'plain';
  /** The shape that each input had. */
  shapes: Record<string, readonly number[]>;
}

/** It also times a model that the compiler leaves to ONNX Runtime for the cost of its reference operators. */
export async function profileModel(given: GraphModel): Promise<ModelProfile> {
  const model = withoutTexts(given).coded;
  enableRelaxedSimd();
  const isRelaxed = hasRelaxedSimd();
  // With a mask of zeros, attention would have nothing to do.
  const feeds = sampleInputs(model.inputs, undefined, 1);
  // Kernels are then optimised before their first run.
  const setFlag = process.versions.bun || process.versions.deno ? undefined : setFlagsFromString;
  setFlag?.('--no-liftoff');
  try {
    const times = await profile(await schedule(model), targetOf(isRelaxed), feeds);
    return { simd: isRelaxed ? 'relaxed' : 'plain', shapes: mapValues(feeds, ({ shape }) => shape), ...times };
  } finally {
    setFlag?.('--liftoff');
  }
}

const nameOf = ({ name, isCompiled }: KernelTime): string =>
  isCompiled || name === 'export' ? name : `${name} (reference)`;

/** The sums for each kind of kernel, and then every kernel. The slowest come first. */
export function describeProfile({ runs, ms: total, otherMs, kernels, simd, shapes }: ModelProfile): string[] {
  const timeOf = (ms: number): [string, string][] => [
    ['ms', ms.toFixed(3).padStart(total.toFixed(3).length)],
    ['Share', `${((100 * ms) / total).toFixed(1)}%`.padStart(5)],
  ];
  const kinds = [...new Set(kernels.map(nameOf))].map((name) => {
    const own = kernels.filter((kernel) => nameOf(kernel) === name);
    return { name, count: String(own.length), ms: own.reduce((sum, { ms }) => sum + ms, 0) };
  });
  const byKind = [...kinds, { name: 'between kernels', count: '', ms: otherMs }]
    .sort((a, b) => b.ms - a.ms)
    .map(({ name, count, ms }): Row => new Map([...timeOf(ms), ['Kind', name], ['Kernels', count]]));
  const each = kernels.map(
    (kernel): Row =>
      new Map([
        ...timeOf(kernel.ms),
        ['#', String(kernel.index)],
        ['Kernel', nameOf(kernel)],
        ['Output', `[${kernel.shape.join(', ')}]`],
        ['GMAC/s', kernel.multiplyAdds ? (kernel.multiplyAdds / kernel.ms / 1e6).toFixed(1) : ''],
        ['Details', kernel.details.join(', ')],
      ]),
  );
  const inputs = Object.entries(shapes).map(([name, shape]) => `${name} [${shape.join(', ')}]`);
  const title = `A run takes ${total.toFixed(2)} ms on one thread with ${simd} SIMD, by each kernel's best of ${plural(runs, 'run')} on ${inputs.join(', ')}.`;
  return ['', title, ...[byKind, each].flatMap((rows) => ['', ...formatTable(rows).split('\n')])];
}
