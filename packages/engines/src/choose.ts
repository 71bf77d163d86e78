import type { ArtifactInParts } from '@inferloom/compiler/wasm/artifact';
import { failure, InferloomError, locate, type ModelNeeds, reasonOf, type Session } from '@inferloom/core';
import type { Runnable } from '@inferloom/formats/runnable';
import { fasterOf } from './compare-speed';
import type { Engine } from './engine';
import { timeSession } from './time-session';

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

export interface ThreadedSession extends Session {
  /** Set when it did not get its engine's threads. */
  threads?: Threads;
  /** What its engine's `artifacts` can load again. */
  artifact?: ArtifactInParts;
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
  findDevice?(): Promise<void>;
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

/** What runs a model, and why. */
export interface ModelBackend extends Threads {
  name: Backend;
  engine: EngineName;
  reason: string;
  /** Set when the machine has a GPU that could not be used as it should: why, and what to install. */
  notice?: string;
}

export interface Opened {
  session: ThreadedSession;
  backend: ModelBackend;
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
  const refusals: string[] = [];
  let notice: string | undefined;
  for (const candidate of candidates) {
    const later = candidates.slice(candidates.indexOf(candidate) + 1);
    const isLast = later.length === 0;
    let session: ThreadedSession | undefined;
    try {
      if (candidate.findDevice && !isLast) {
        await candidate.findDevice();
        // The GPU may yet need the model's file.
        const whole = { ...runnable, expendable: undefined };
        const onCpu = await openOnBest(whole, later, needs).catch(() => {});
        if (onCpu) return await fasterOf(onCpu, () => openOnBest(runnable, [candidate], needs), needs);
      }
      const { engine, ...threads } = await candidate.start().catch((thrown) => {
        const remedy = `Choose another backend than "${candidate.backend}", or "auto".`;
        const error = locate(thrown, {}, 'backend-unavailable', remedy);
        if (candidate.isExpected) notice ??= `${error.reason} ${error.remedy}`;
        throw error;
      });
      session = await ('openOn' in runnable ? runnable.openOn(engine) : engine.open(runnable, needs));
      // A GPU finds a missing kernel or feature only when it runs, so run it while a fallback remains.
      if (!isLast && candidate.backend === 'webgpu') await timeSession(session, needs, Number.POSITIVE_INFINITY);
      const reason = [...refusals, candidate.reason].join(' ');
      const backend = { name: candidate.backend, engine: candidate.engine, reason, ...(session.threads ?? threads) };
      const opened = { session, backend: notice ? { ...backend, notice } : backend };
      const openOnNext = () => openOnBest(runnable, later.slice(0, 1), needs);
      return (await candidate.reconsider?.(opened, runnable, openOnNext, needs)) ?? opened;
    } catch (thrown) {
      await session?.dispose();
      if (isLast) throw withRefusals(thrown, refusals);
      // A missing GPU needs no remedy.
      const remedy =
        thrown instanceof InferloomError && thrown.code === 'backend-unavailable' && candidate.backend !== 'webgpu'
          ? ` ${thrown.remedy}`
          : '';
      refusals.push(
        `Not ${candidate.engine === 'compiled' ? 'compiled' : candidate.backend}: ${reasonOf(thrown)}${remedy}`,
      );
    }
  }
  throw failure('backend-unavailable', `No engine here runs a ${runnable.format} model.`, 'Convert it to ONNX.');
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
