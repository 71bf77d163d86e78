import type { ServerContext, ServerPlugin } from '@inferloom/serving';
import { Counter, collectDefaultMetrics, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';

/** From a quarter of a millisecond to half a minute. */
const SECONDS = exponentialBuckets(0.00025, 2, 18);
const GAUGES = {
  workers: 'Live workers.',
  running: 'Requests in flight on workers.',
  waiting: 'Requests in the queue.',
};

/** No label holds what a client wrote, so a client cannot add series. */
export function createMetrics({ registry }: ServerContext): ServerPlugin & { deaths: Counter; reloads: Counter } {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const define = (name: string, help: string, ...labelNames: string[]) => ({
    name: `inferloom_${name}`,
    help,
    labelNames: ['pipeline', ...labelNames],
    registers: [register],
  });
  const seconds = (name: string, help: string, ...labels: string[]): Histogram =>
    new Histogram({ ...define(`${name}_seconds`, help, ...labels), buckets: SECONDS });
  const counter = (name: string, help: string, ...labels: string[]): Counter =>
    new Counter(define(`${name}_total`, help, ...labels));

  const requests = counter('requests', 'Requests answered.', 'protocol', 'method', 'status');
  const requestTime = seconds('request', 'From the arrival of a request that ran to its answer.', 'protocol');
  const queueTime = seconds('queue', 'The wait for a worker.');
  const stepTime = seconds('step', "A step's time in one request, with its models.", 'step');
  const stepItems = counter('step_items', 'Items that a step ran on.', 'step');
  const modelTime = seconds('model', "The time of a model's batches in one request.", 'model');
  const modelItems = counter('model_items', 'Items that a model ran on.', 'model');
  const modelBatches = counter('model_batches', 'Calls to a model. Its items over this is the mean batch.', 'model');
  const deaths = counter('worker_deaths', 'Workers that died.');
  const reloads = new Counter({ ...define('reloads_total', 'Reloads of the config.'), labelNames: ['outcome'] });
  for (const [key, help] of Object.entries(GAUGES)) {
    new Gauge({
      ...define(key, help),
      collect() {
        this.reset();
        for (const { name, queue } of registry.current)
          this.inc({ pipeline: name }, queue.load[key as keyof typeof GAUGES]);
      },
    });
  }

  return {
    deaths,
    reloads,
    metrics: () => register.metrics(),
    onRequest({ pipeline = '', protocol, method, status, ms, queueMs, timings }) {
      requests.inc({ pipeline, protocol, method, status });
      if (!timings) return;
      requestTime.observe({ pipeline, protocol }, ms / 1000);
      queueTime.observe({ pipeline }, (queueMs ?? 0) / 1000);
      for (const [step, timing] of Object.entries(timings.steps)) {
        if (timing.items === 0) continue;
        stepTime.observe({ pipeline, step }, timing.ms / 1000);
        stepItems.inc({ pipeline, step }, timing.items);
      }
      for (const [model, timing] of Object.entries(timings.models)) {
        if (timing.items === 0) continue;
        modelTime.observe({ pipeline, model }, timing.ms / 1000);
        modelItems.inc({ pipeline, model }, timing.items);
        modelBatches.inc({ pipeline, model }, timing.calls);
      }
    },
  };
}
