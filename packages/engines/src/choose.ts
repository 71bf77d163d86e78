import { failure, InferloomError, locate, type ModelNeeds, reasonOf, type Session } from '@inferloom/core';
import type { Runnable } from '@inferloom/formats/runnable';
import type { Engine } from './engine';
import type { Backend, EngineName, Opened, ThreadedSession, Threads } from './opened';
import { timeSession } from './time-session';

export interface StartedEngine extends Threads {
  engine: Engine;
}

/** A model that need not be read, unless the engine that is tried turns out to need it. */
export interface LazyModel {
  format: Runnable['format'];
  openOn(engine: Engine): Promise<Session>;
}

/** One way to run a format. `start` rejects when this machine lacks it. */
export interface Candidate {
  backend: Backend;
  engine: EngineName;
  /** The reason to report if it is chosen. */
  reason: string;
  /** The machine has its hardware, so a failure to start is worth a notice. */
  isExpected?: boolean;
  start(): Promise<StartedEngine>;
  /** Set for a GPU that is chosen only if it is faster than the candidates after it. It rejects if there is none, and loads no engine. */
  findDevice?(): Promise<unknown>;
  /** Such a GPU is not tried for a model that is quicker than this. */
  quickMs?: number;
  /** It is cheap to start, or sure to be needed, so it may start before the models have arrived. */
  isEager?: boolean;
  /** Called once it has opened a model. It may give the model to the next candidate instead. */
  reconsider?(
    opened: Opened,
    model: Runnable | LazyModel,
    openOnNext: () => Promise<Opened>,
    needs?: ModelNeeds,
  ): Promise<Opened>;
}

/** Starts what can start while the models download. A failure is reported later, to the first model that needs it. */
export function warmUp(candidates: Candidate[]): void {
  for (const candidate of candidates) {
    candidate.findDevice?.().catch(() => {});
    if (candidate.isEager) candidate.start().catch(() => {});
  }
}

/** Opens a model on the first candidate that takes it, and keeps the reasons why those before did not. */
export async function openOnBest(
  runnable: Runnable | LazyModel,
  candidates: Candidate[],
  needs?: ModelNeeds,
): Promise<Opened> {
  const refusals = new Set<string>();
  let notice: string | undefined;
  const explained = ({ session, backend }: Opened): Opened => ({
    session,
    backend: { ...backend, reason: [...refusals, backend.reason].join(' '), ...(notice && { notice }) },
  });
  for (const candidate of candidates) {
    const later = candidates.slice(candidates.indexOf(candidate) + 1);
    const isLast = later.length === 0;
    let session: ThreadedSession | undefined;
    try {
      const others = later.filter(({ findDevice }) => !findDevice);
      if (candidate.findDevice && others.length > 0) {
        await candidate.findDevice();
        // A large model is too much to hold twice, and a GPU is all but sure to win it.
        const goesStraight = candidate.engine === 'compiled' && 'expendable' in runnable && runnable.expendable;
        // The GPU may yet need the model's file.
        const whole = { ...runnable, expendable: undefined };
        const [onCpu, trial] = goesStraight
          ? []
          : await Promise.all([openOnBest(whole, others, needs).catch(() => {}), import('./trial').catch(() => {})]);
        const gpus = [candidate, ...later.filter(({ findDevice }) => findDevice)];
        if (onCpu)
          return (
            trial?.onTrial(explained(onCpu), gpus, (some) => openOnBest(runnable, some, needs)) ?? explained(onCpu)
          );
      }
      const { engine, ...threads } = await candidate.start().catch((thrown) => {
        const remedy = `Choose another backend than "${candidate.backend}", or "auto".`;
        const error = locate(thrown, {}, 'backend-unavailable', remedy);
        if (candidate.isExpected) notice ??= `${error.reason} ${error.remedy}`;
        throw error;
      });
      session = await ('openOn' in runnable ? runnable.openOn(engine) : engine.open(runnable, needs));
      // Other engines find a missing kernel or feature only when they run, so run them while a fallback remains.
      const { backend: name, engine: engineName, reason } = candidate;
      if (!isLast && name === 'webgpu' && engineName !== 'compiled') await timeSession(session, needs, Infinity);
      const opened = explained({
        session,
        backend: { name, engine: engineName, reason, ...(session.threads ?? threads) },
      });
      const openOnNext = () => openOnBest(runnable, later.slice(0, 1), needs);
      return (await candidate.reconsider?.(opened, runnable, openOnNext, needs)) ?? opened;
    } catch (thrown) {
      await session?.dispose();
      if (isLast) throw withRefusals(thrown, [...refusals]);
      // A missing GPU needs no remedy.
      const remedy =
        thrown instanceof InferloomError && thrown.code === 'backend-unavailable' && candidate.backend !== 'webgpu'
          ? ` ${thrown.remedy}`
          : '';
      refusals.add(`Not ${labelOf(candidate, thrown)}: ${reasonOf(thrown)}${remedy}`);
    }
  }
  throw failure('backend-unavailable', `No engine here runs a ${runnable.format} model.`, 'Convert it to ONNX.');
}

/** What a refusal rules out: the compiler, or a backend whatever the engine. */
function labelOf({ engine, backend }: Candidate, thrown: unknown): string {
  const isOfModel = thrown instanceof InferloomError && thrown.code === 'unsupported-model';
  return engine === 'compiled' && (backend === 'wasm' || isOfModel) ? 'compiled' : backend;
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
