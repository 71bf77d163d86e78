// Pipelines go through `createPipeline` of the build for pages, and so through its worker.
import type { Timings } from '../../../packages/core/src';
import type { Host, Provider } from '../work';

export interface Settings {
  backend: Provider;
  compile?: boolean;
}

type Run<Outputs> = (
  inputs: Record<string, unknown>,
) => Promise<{ outputs: Outputs; ms: number; totalMs: number; by: string }>;

/** `ms` is the time in the worker, and `totalMs` as long as the caller waits. */
export async function openPipeline<Outputs>(host: Host, config: unknown, settings: Settings): Promise<Run<Outputs>> {
  const pipeline = await host.createPipeline(config, settings);
  const by = [...new Set(Object.values(pipeline.backend.models).map(({ engine }) => engine))].join(', ');
  return async (inputs) => {
    let timings!: Timings;
    const outputs = (await pipeline.run(inputs, { onTimings: (told) => (timings = told) })) as Outputs;
    const ms = Object.values(timings.steps).reduce((sum, step) => sum + step.ms, timings.inputsMs);
    return { outputs, ms, totalMs: timings.totalMs, by };
  };
}
