import type { GpuContext } from '@inferloom/gpu/context';
import type { Backend } from '../backend';
import { checkCost } from '../program/cost';
import type { LoadReference } from '../program/reference';
import type { GpuArtifact } from './artifact';
import { emit } from './emit/emit';
import type { Form } from './plan/tilings';
import { openOnGpu } from './run/session';
import { FIRST_FORM } from './run/tuner';

/** A GPU's products gain as much on the reference operators as those of so many threads would. */
const LIKE_THREADS = 4;

export interface GpuOptions {
  /** Takes the place of tuning. A software adapter is never tuned, since its times say nothing. */
  form?: Form;
  /** See program/cost.ts. */
  copyCost?: number;
}

/** It is given the reference operators, so that a page does not download them twice. */
export function gpuBackend(
  context: GpuContext,
  loadReference: LoadReference,
  options: GpuOptions = {},
): Backend<GpuArtifact> {
  const { form = context.isSoftware ? FIRST_FORM : undefined, copyCost } = options;
  return {
    async emit(program) {
      checkCost(program.work, LIKE_THREADS, copyCost);
      const lazy = emit(program);
      return {
        load: () => openOnGpu(lazy, context, loadReference, form),
        toArtifact: () => ({
          program: lazy.program,
          matrices: lazy.matrices.map(({ length, pack }) => {
            const bytes = new Uint8Array(length);
            bytes.set(pack());
            return bytes;
          }),
        }),
      };
    },
    load: ({ program, matrices }) =>
      openOnGpu(
        { program, matrices: matrices.map((bytes) => ({ length: bytes.length, pack: () => bytes })) },
        context,
        loadReference,
        form,
      ),
  };
}
