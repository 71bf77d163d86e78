import type { Backend } from '@inferloom/compiler/backend';
import { isLayer } from '@inferloom/compiler/program/kernels';
import { schedule } from '@inferloom/compiler/schedule/schedule';
import { wasmBackend } from '@inferloom/compiler/wasm/backend';
import { hasRelaxedSimd, type Target, targetOf } from '@inferloom/compiler/wasm/emit/target';
import { loadWith } from '@inferloom/compiler/wasm/run/load';
import { type PoolOptions, threadPools } from '@inferloom/compiler/wasm/run/pool';
import type { GraphModel } from '@inferloom/graph/model';
import type { Engine } from '../engine';
import type { ThreadedSession } from '../opened';
import { UNSHARED } from '../threads';

export { loadReference } from '@inferloom/compiler/program/reference';

export interface CompilerOptions extends PoolOptions {
  /** The instructions to use. By default, relaxed SIMD where the runtime has it. */
  target?: Target;
}

/** How far two devices' results may be apart. Rounding to 8 bits magnifies a difference in the last digit. */
const MOST_ERROR = { float: 0.002, rounded: 0.1 };

type Compile = (model: GraphModel) => Promise<ThreadedSession>;
type Emitter = Pick<Backend<unknown>, 'emit'>;

async function allowingTexts(model: GraphModel, compile: Compile): Promise<ThreadedSession> {
  const hasTexts = [...model.inputs, ...model.outputs].some(({ type }) => type === 'string');
  return hasTexts ? (await import('./texts')).compileAroundTexts(model, compile) : compile(model);
}

/** For a back end whose sessions are checked against the CPU's. */
export const compileWith = (backend: Emitter, model: GraphModel): Promise<ThreadedSession> =>
  allowingTexts(model, (coded) => compileChecked(backend, coded));

async function compileChecked(backend: Emitter, model: GraphModel): Promise<ThreadedSession> {
  const program = await schedule(model);
  const isRounded = program.kernels
    .filter(isLayer)
    .some(({ kind, epilogue }) => kind === 'quantise' || epilogue.some((each) => each.kind === 'round'));
  return { ...(await (await backend.emit(program)).load()), mostError: MOST_ERROR[isRounded ? 'rounded' : 'float'] };
}

/** Compiles graphs to WASM SIMD. `open` rejects, with the reason, one that it does not cover. */
export function compiledEngine(options: CompilerOptions): Engine<GraphModel> {
  const { threads, target = targetOf(hasRelaxedSimd()) } = options;
  const startPool = threadPools(options);
  const compile: Compile = async (model) => {
    const program = await schedule(model);
    const { expendable } = model;
    const emitFor = (count: number) => wasmBackend({ target, threads: count, startPool, expendable }).emit(program);
    return emitFor(threads).then(
      async ({ load, parts }) => ({ ...(await load()), artifact: parts }),
      async (thrown) => {
        // There was no address space for a shared memory.
        if (threads === 1 || !(thrown instanceof RangeError)) throw thrown;
        return { ...(await (await emitFor(1)).load()), threads: UNSHARED };
      },
    );
  };
  return {
    open: (model) => allowingTexts(model, compile),
    artifacts: {
      form: [threads, target.dots, target.multiplyAdd === targetOf(false).multiplyAdd],
      load: (executable, fill) => loadWith(executable, fill, startPool),
    },
  };
}
