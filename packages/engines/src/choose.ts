import {
  allocate,
  type Engine,
  failure,
  InferloomError,
  locate,
  type ModelNeeds,
  type Program,
  reasonOf,
  type Session,
  sizeOf,
} from '@inferloom/core';

export type Backend = 'webgpu' | 'wasm' | 'cpu' | 'cuda' | 'tensorrt' | 'dml' | 'coreml';
export type EngineName = 'compiled' | 'onnxruntime-web' | 'onnxruntime-node' | 'tfjs';

export interface Threads {
  /** CPU threads that run the model. */
  threads: number;
  threadsReason: string;
}

export interface StartedEngine extends Threads {
  engine: Engine;
}

/** One way to run a format. `start` rejects when this machine lacks it. */
export interface Candidate {
  backend: Backend;
  engine: EngineName;
  /** Why it is the one, when it is the first that works. */
  reason: string;
  /** The machine has its hardware, so a failure to start is worth a notice. */
  isExpected?: boolean;
  start(): Promise<StartedEngine>;
}

/** What runs a model, and why. */
export interface ModelBackend extends Threads {
  name: Backend;
  engine: EngineName;
  reason: string;
  /** Set when the machine has a GPU that could not be used as it should: why, and what to install. */
  notice?: string;
}

/** Opens a program on the first candidate that takes it, and keeps the reasons why those before did not. */
export async function openOnBest(
  program: Program,
  candidates: Candidate[],
  needs?: ModelNeeds,
): Promise<{ session: Session; backend: ModelBackend }> {
  const refusals: string[] = [];
  let notice: string | undefined;
  for (const candidate of candidates) {
    const isLast = candidate === candidates.at(-1);
    let session: Session | undefined;
    try {
      const { engine, ...threads } = await candidate.start().catch((thrown) => {
        const remedy = `Choose another backend than "${candidate.backend}", or "auto".`;
        const error = locate(thrown, {}, 'backend-unavailable', remedy);
        if (candidate.isExpected) notice ??= `${error.reason} ${error.remedy}`;
        throw error;
      });
      session = await engine.open(program, needs);
      if (!isLast && candidate.backend === 'webgpu') await tryOut(session);
      const reason = [...refusals, candidate.reason].join(' ');
      const backend = { name: candidate.backend, engine: candidate.engine, reason, ...threads };
      return { session, backend: notice ? { ...backend, notice } : backend };
    } catch (thrown) {
      await session?.dispose();
      if (isLast) throw withRefusals(thrown, refusals);
      // Having no GPU is nothing to remedy.
      const remedy =
        thrown instanceof InferloomError && thrown.code === 'backend-unavailable' && candidate.backend !== 'webgpu'
          ? ` ${thrown.remedy}`
          : '';
      refusals.push(
        `Not ${candidate.engine === 'compiled' ? 'compiled' : candidate.backend}: ${reasonOf(thrown)}${remedy}`,
      );
    }
  }
  throw failure('backend-unavailable', `No engine here runs a ${program.format} model.`, 'Convert it to ONNX.');
}

function withRefusals(thrown: unknown, refusals: string[]): InferloomError {
  const error = locate(
    thrown,
    {},
    'unsupported-model',
    'Check that the file is whole, and that the engine has its operators.',
  );
  return failure(
    error.code,
    [error.reason, ...refusals.map((refusal) => `(${refusal})`)].join(' '),
    error.remedy,
    error.cause,
  );
}

/** Most image networks divide their input's size by up to 32. */
const TRIAL_LENGTH = 64;

/** A GPU finds a missing kernel or feature only when it runs, so run zeros while there is still somewhere else to go. */
async function tryOut(session: Session): Promise<void> {
  const inputs = session.inputs.map(({ name, type, shape: declared = [] }) => {
    const shape = declared.map((length, axis) => length ?? (axis === 0 ? 1 : TRIAL_LENGTH));
    return [
      name,
      { type, shape, data: type === 'string' ? Array(sizeOf(shape)).fill('') : allocate(type, sizeOf(shape)) },
    ];
  });
  await session.run(
    Object.fromEntries(inputs),
    session.outputs.map(({ name }) => name),
  );
}
