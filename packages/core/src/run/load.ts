import type { LoadedModel } from '../engine';
import { failure, locate } from '../errors';
import type { Model, ModelInfo } from '../model';
import type { Captured } from '../plan/parts';
import { type Plan, type PlanNode, type PlannedModel, type StepNode, stepsOf } from '../plan/plan';
import { type BatchOptions, type Binding, batchModel } from './batching';
import { execute, executePart } from './executor';
import type { Loaded, Offload, PartResult, Row, RunResult, RunSettings } from './run';

export interface LoadOptions extends BatchOptions {
  openModel(name: string, model: PlannedModel, signal: AbortSignal): Promise<LoadedModel>;
  offload?: Offload;
}

/** The models that some steps run, as opposed to those that they only ask about. */
export function modelsRunBy(steps: StepNode[]): string[] {
  return steps.flatMap(({ models, step }) =>
    Object.entries(models).flatMap(([option, name]) => (step.models?.[option]?.infoOnly ? [] : [name])),
  );
}

/** Starts the work for a key once. A failure is forgotten, so that the next to ask tries again. */
function once<Key, T>(started: Map<Key, Promise<T>>, key: Key, start: () => Promise<T>): Promise<T> {
  const known = started.get(key);
  if (known) return known;
  const work = start();
  started.set(key, work);
  work.catch(() => started.delete(key));
  return work;
}

/** A plan with the models and steps that it has loaded so far. A run loads any other step when it has work for it. */
export class LoadedPlan implements Loaded {
  readonly plan: Plan;
  readonly models = new Map<string, LoadedModel>();
  readonly states = new Map<StepNode, unknown>();
  readonly offload: Offload | undefined;
  readonly nextTask: () => Promise<void>;
  readonly #options: LoadOptions;
  readonly #binders = new Map<string, (binding: Binding) => Model>();
  readonly #opening = new Map<string, Promise<ModelInfo>>();
  readonly #loading = new Map<StepNode, Promise<void>>();
  /** The states of steps that run elsewhere, loaded from the server's model metadata, only to infer shapes. */
  readonly #shapeStates = new Map<StepNode, Promise<unknown>>();
  readonly #stop = new AbortController();

  constructor(plan: Plan, options: LoadOptions) {
    this.plan = plan;
    this.offload = options.offload;
    this.nextTask = options.nextTask;
    this.#options = options;
  }

  /** Opens the models of these steps side by side, then loads the steps in order. */
  async load(steps: StepNode[]): Promise<void> {
    await Promise.all(steps.map((node) => this.#modelsOf(node)));
    for (const node of steps) await this.loadStep(node);
  }

  readonly loadStep = (node: StepNode): Promise<void> =>
    once(this.#loading, node, async () => {
      this.states.set(node, await this.#start(node, await this.#modelsOf(node)));
    });

  readonly statesForShapes = async (steps: StepNode[]): Promise<ReadonlyMap<StepNode, unknown>> => {
    const states = new Map(this.states);
    for (const node of steps.filter((each) => each.step.shapes && !states.has(each))) {
      const start = async (): Promise<unknown> => this.#start(node, await this.#modelsOf(node, true));
      states.set(node, await once(this.#shapeStates, node, start));
    }
    return states;
  };

  readonly bind = (name: string, binding: Binding): Model =>
    this.#binders.get(name)?.(binding) ?? { ...(this.offload?.infoOf(name) as ModelInfo), run: refuseToRun };

  run(inputs: Row, signal?: AbortSignal, settings?: RunSettings): Promise<RunResult> {
    return execute(this, inputs, signal, settings);
  }

  runPart(node: PlanNode, captured: Captured[], signal?: AbortSignal, settings?: RunSettings): Promise<PartResult> {
    return executePart(this, node, captured, signal, settings);
  }

  /** Aborts the loads in progress, and any later ones. */
  stop(reason?: unknown): void {
    this.#stop.abort(reason);
  }

  async dispose(): Promise<void> {
    this.stop();
    await Promise.allSettled([...this.#opening.values(), ...this.#loading.values()]);
    const states = [...this.states, ...this.#shapeStates];
    await Promise.allSettled(states.map(async ([node, state]) => node.step.dispose?.(await state)));
    await Promise.allSettled([...this.models.values()].map((model) => model.dispose()));
    for (const held of [this.states, this.#shapeStates]) held.clear();
    this.models.clear();
  }

  async #start(node: StepNode, models: Record<string, ModelInfo>): Promise<unknown> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    try {
      const wiring = { inputs: Object.keys(node.inputs), outputs: node.wanted };
      return await node.step.load?.({ options: node.options, models, wiring, signal });
    } catch (thrown) {
      throw locate(thrown, node.where, 'step-failed', "Check the step's options.");
    }
  }

  async #modelsOf({ models, step }: StepNode, infoOnly = false): Promise<Record<string, ModelInfo>> {
    const entries = Object.entries(models).map(async ([option, name]) => {
      const fromServer = infoOnly || step.models?.[option]?.infoOnly ? this.offload?.infoOf(name) : undefined;
      return [option, fromServer ?? (await this.#open(name))];
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  #open(name: string): Promise<ModelInfo> {
    return once(this.#opening, name, async () => {
      try {
        const model = await this.#options.openModel(name, this.plan.models[name] as PlannedModel, this.#stop.signal);
        this.models.set(name, model);
        this.#binders.set(name, batchModel(model, this.#options));
        return model;
      } catch (thrown) {
        throw locate(thrown, { model: name }, 'invalid-model', 'Check that the file is a model.');
      }
    });
  }
}

async function refuseToRun(): Promise<never> {
  throw failure('step-failed', 'The step runs a model that it declares as "infoOnly".', 'Remove "infoOnly".');
}

/** Loads some steps of a plan, or all. A failure, or the signal, stops the other downloads and releases what was opened. */
export async function loadPlan(
  plan: Plan,
  options: LoadOptions & { signal?: AbortSignal },
  steps = stepsOf(plan),
): Promise<LoadedPlan> {
  const { signal } = options;
  signal?.throwIfAborted();
  const loaded = new LoadedPlan(plan, options);
  const abort = (): void => loaded.stop(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    await loaded.load(steps);
    signal?.throwIfAborted();
    return loaded;
  } catch (thrown) {
    await loaded.dispose();
    throw signal?.aborted ? signal.reason : thrown;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}
