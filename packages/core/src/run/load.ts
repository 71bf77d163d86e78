import { locate } from '../errors';
import type { LoadedModel } from '../model';
import { type Plan, type PlannedModel, type StepNode, stepsOf } from '../plan/plan';
import { type DeferredResult, execute, executeDeferred, type RunResult, type RunSettings } from './executor';
import type { Captured } from './stream';

export interface LoadOptions {
  openModel(name: string, model: PlannedModel, signal: AbortSignal): Promise<LoadedModel>;
  /** Resolves in a later task, so that a cancellation is seen between two pieces of work. */
  nextTask(): Promise<void>;
  signal?: AbortSignal;
}

export interface LoadedPlan {
  run(inputs: Record<string, unknown>, signal?: AbortSignal, settings?: RunSettings): Promise<RunResult>;
  runDeferred(
    group: string,
    captured: Captured[],
    signal?: AbortSignal,
    hasResidents?: boolean,
  ): Promise<DeferredResult>;
  dispose(): Promise<void>;
}

/** Opens the plan's models side by side, then loads its steps. A failure releases what was opened. */
export async function loadPlan(plan: Plan, { openModel, nextTask, signal }: LoadOptions): Promise<LoadedPlan> {
  const models = new Map<string, LoadedModel>();
  const states = new Map<StepNode, unknown>();
  const dispose = async (): Promise<void> => {
    await Promise.allSettled([...states].map(async ([node, state]) => node.step.dispose?.(state)));
    await Promise.allSettled([...models.values()].map((model) => model.dispose()));
    states.clear();
    models.clear();
  };

  // The first failure, or the caller, stops the other downloads.
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    signal?.throwIfAborted();
    await Promise.all(
      Object.entries(plan.models).map(async ([name, model]) => {
        try {
          models.set(name, await openModel(name, model, stop.signal));
        } catch (thrown) {
          stop.abort(locate(thrown, { model: name }, 'invalid-model', 'Check that the file is a model.'));
        }
      }),
    );
    for (const node of stepsOf(plan)) {
      stop.signal.throwIfAborted();
      states.set(node, await loadStep(node, models, stop.signal));
    }
    stop.signal.throwIfAborted();
    const loaded = { plan, models, states, nextTask };
    return {
      run: (...given) => execute(loaded, ...given),
      runDeferred: (...given) => executeDeferred(loaded, ...given),
      dispose,
    };
  } catch (thrown) {
    await dispose();
    throw signal?.aborted ? signal.reason : thrown;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

async function loadStep(node: StepNode, models: Map<string, LoadedModel>, signal: AbortSignal): Promise<unknown> {
  try {
    return await node.step.load?.({
      options: node.options,
      models: Object.fromEntries(
        Object.entries(node.models).map(([option, name]) => [option, models.get(name) as LoadedModel]),
      ),
      wiring: { inputs: Object.keys(node.inputs), outputs: node.wanted },
      signal,
    });
  } catch (thrown) {
    throw locate(thrown, node.where, 'step-failed', "Check the step's options.");
  }
}
