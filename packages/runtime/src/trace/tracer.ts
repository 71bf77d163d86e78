import type { Model, Plan, Row, RunResult, StepNode, StepRunner } from '@inferloom/core';
import { mapValues } from '@inferloom/core/collections';
import { reasonOf } from '@inferloom/core/errors';
import { stepsOf } from '@inferloom/core/plan/plan';
import { dropReason } from '@inferloom/core/step';
import { LIMITS } from './limits';
import { Summariser } from './summariser';
import type { Trace, TracedCall, TracedItem, TracedStep, TracedValues, TracedWork } from './types';

const messageOf = (thrown: unknown): string =>
  String((thrown as Error | null)?.message ?? thrown).slice(0, 10 * LIMITS.characters);

/** Records one run. A value is summarised as it passes, so the trace holds on to no tensor that is in memory. */
export class Tracer {
  readonly #summariser = new Summariser();
  readonly #steps: Map<StepNode, TracedStep>;
  readonly #inputs: TracedValues;
  /** It moves on by the time that summaries take. */
  #origin = performance.now();
  #isFinished = false;

  constructor(plan: Plan, inputs: Row) {
    this.#inputs = this.#summarise(inputs);
    const start = ({ where, step, options }: StepNode): TracedStep => ({
      ...{ step: where.step, use: step.name, options: this.#summarise(options) },
      ...{ startMs: 0, ms: 0, count: 0, items: [], onServer: false },
    });
    this.#steps = new Map(stepsOf(plan).map((node) => [node, start(node)]));
  }

  readonly runItem: StepRunner = async (node, inputs, context, index) => {
    const step = this.#steps.get(node) as TracedStep;
    if (step.count++ === 0) step.startMs = this.#now();
    const isKept = step.count <= LIMITS.items && !this.#summariser.isFull;
    const item: TracedItem = { index, ...this.#begin(isKept ? inputs : {}), calls: [] };
    if (isKept) step.items.push(item);
    const models = isKept ? mapValues(context.models, (model) => this.#watch(model, item.calls)) : context.models;
    try {
      const result = await this.#complete(item, () => node.step.run(inputs, { ...context, models }), isKept);
      const dropped = dropReason(result);
      if (dropped !== undefined) item.dropped = dropped;
      return result;
    } catch (thrown) {
      if (!isKept && !step.items.some(({ error }) => error))
        step.items.push({ ...item, inputs: this.#summarise(inputs) });
      throw thrown;
    } finally {
      step.ms = this.#now() - step.startMs;
    }
  };

  /** Waits for the run to end, however it does. Its memory must not be freed before this resolves. */
  async finish(running: Promise<RunResult>): Promise<Trace> {
    const { outputs, timings, error }: Partial<RunResult> & Pick<Trace, 'error'> = await running.catch((thrown) => ({
      error: messageOf(thrown),
    }));
    const trace = { inputs: this.#inputs, outputs: this.#summarise(outputs), ...(error && { error }) };
    this.#isFinished = true;
    await this.#summariser.finish();
    const steps = [...this.#steps.values()].map((step) => {
      const { ms = 0, items = 0 } = timings?.steps[step.step] ?? {};
      return step.count === 0 && items > 0 ? { ...step, ms, count: items, onServer: true } : step;
    });
    return { ...trace, steps };
  }

  #watch(model: Model, calls: TracedCall[]): Model {
    const run: Model['run'] = (...[inputs, ...rest]: Parameters<Model['run']>) => {
      if (calls.length === LIMITS.items) return model.run(inputs, ...rest);
      const call = { model: model.name, ...this.#begin(inputs) };
      calls.push(call);
      return this.#complete(call, () => model.run(inputs, ...rest));
    };
    return { ...model, run };
  }

  #begin(given: unknown): TracedWork {
    const inputs = this.#summarise(given);
    return { startMs: this.#now(), ms: 0, inputs, outputs: {} };
  }

  async #complete<Result>(work: TracedWork, run: () => Result, isKept = true): Promise<Awaited<Result>> {
    try {
      const result = await run();
      if (isKept) work.outputs = this.#summarise(result);
      return result;
    } catch (thrown) {
      work.error = messageOf(thrown);
      throw thrown;
    } finally {
      work.ms = this.#now() - work.startMs;
    }
  }

  #summarise(values: unknown): TracedValues {
    const start = performance.now();
    try {
      // After a failure, other steps may go on for a moment.
      return this.#isFinished ? {} : this.#summariser.fields(values);
    } catch (thrown) {
      // A getter of the user's threw, which must not fail a run that would have gone well.
      return { '*': { kind: 'omitted', reason: reasonOf(thrown) } };
    } finally {
      this.#origin += performance.now() - start;
    }
  }

  #now(): number {
    return performance.now() - this.#origin;
  }
}
