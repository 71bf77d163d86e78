import type { Backend } from '@inferloom/compiler/backend';
import type { LoadReference } from '@inferloom/compiler/program/reference';
import type { GraphModel } from '@inferloom/graph/model';
import type { EngineEntry } from '../table';
import { ON_GPU } from '../threads';

/** A round trip to a GPU takes about a millisecond, so a model that is quicker than this is not tried there. */
const QUICK_MS = 2;

export interface GpuHost {
  reason: string;
  /** Rejects if there is no adapter. It loads none of the back end. */
  findDevice(): Promise<unknown>;
  /** False where the CPU's engine ignores a model's `ranges` and runs it in floats, so that both give the same results. */
  takesRanges?: boolean;
  /** Loads the back end, and opens its device. */
  startBackend(loadReference: LoadReference): Promise<Pick<Backend<unknown>, 'emit'>>;
}

export const compiledOnGpu = ({ reason, findDevice, startBackend, takesRanges = true }: GpuHost): EngineEntry => ({
  engine: 'compiled',
  format: 'onnx',
  backend: 'webgpu',
  reason,
  findDevice,
  quickMs: QUICK_MS,
  async start() {
    await findDevice();
    const compiler = import(/* @bundled */ './engine');
    const [{ compileWith }, backend] = await Promise.all([
      compiler,
      startBackend(async (ops) => (await compiler).loadReference(ops)),
    ]);
    const open = (model: GraphModel) => compileWith(backend, takesRanges ? model : { ...model, ranges: undefined });
    return { ...ON_GPU, engine: { open } };
  },
});
