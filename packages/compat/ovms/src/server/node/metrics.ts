import { failure, suggest } from '@inferloom/core';
import type { RequestQueue, ServerPlugin } from '@inferloom/serving';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { CatalogEntry, ModelCatalog } from '../catalog';

const HELP = {
  ovms_requests_success: 'Requests that succeeded.',
  ovms_requests_fail: 'Requests that failed.',
  ovms_request_time_us: 'From the arrival of a request that ran to its answer.',
  ovms_inference_time_us: "The time of a model's batches in one request.",
  ovms_wait_for_infer_req_time_us: 'The wait for a worker.',
  ovms_streams: 'Live workers.',
  ovms_current_requests: 'Requests queued or in flight.',
  ovms_infer_req_queue_size: 'Live workers.',
  ovms_infer_req_active: 'Requests in flight on workers.',
};
type Name = keyof typeof HELP;
const NAMES = Object.keys(HELP) as Name[];
const BY_DEFAULT = NAMES.filter((name) => !name.startsWith('ovms_infer_req_'));

const GAUGES: Partial<Record<Name, (load: RequestQueue['load']) => number>> = {
  ovms_streams: ({ workers }) => workers,
  ovms_current_requests: ({ running, waiting }) => running + waiting,
  ovms_infer_req_queue_size: ({ workers }) => workers,
  ovms_infer_req_active: ({ running }) => running,
};
const MICROSECONDS = Array.from({ length: 33 }, (_, i) => Math.floor(10 * 1.8 ** i));
const INTERFACES = { rest: 'REST', grpc: 'gRPC' };
const APIS = {
  kserve: ['KServe', { infer: 'ModelInfer', 'model-metadata': 'ModelMetadata', 'model-ready': 'ModelReady' }],
  tfs: [
    'TensorFlowServing',
    { predict: 'Predict', 'model-metadata': 'GetModelMetadata', 'model-status': 'GetModelStatus' },
  ],
} as const;

/** OVMS's labels for each of our protocols and methods. */
const CALLS = new Map(
  Object.entries(APIS).flatMap(([protocol, [api, methods]]) =>
    Object.entries(INTERFACES).flatMap(([transport, label]) =>
      Object.entries(methods).map(([own, method]): [string, Call] => [
        `${protocol}-${transport} ${own}`,
        { api, interface: label, method },
      ]),
    ),
  ),
);
type Call = Record<'api' | 'interface' | 'method', string>;

function labelsOf(call: Call, name: string, version: number | undefined): Record<string, string | number> | undefined {
  if (call.method === 'ModelReady' || call.method === 'GetModelStatus') return { ...call, name };
  return version === undefined ? undefined : { ...call, name, version };
}

export function checkMetrics(listed: string[]): void {
  const unexpected = listed.find((name) => !Object.hasOwn(HELP, name));
  if (unexpected !== undefined)
    throw failure('invalid-options', `There is no metric "${unexpected}".`, suggest(unexpected, NAMES, 'metrics'));
}

/** OVMS's `ovms_*` metrics: the listed families, or else its default ones. */
export function createOvmsMetrics(
  catalog: ModelCatalog,
  listed: string[] = BY_DEFAULT,
): Pick<ServerPlugin, 'onRequest' | 'metrics'> {
  checkMetrics(listed);
  const register = new Registry();
  const define = (name: Name, ...labels: string[]) => ({
    name,
    help: HELP[name],
    labelNames: [...labels, 'name', 'version'],
    registers: listed.includes(name) ? [register] : [],
  });
  const counter = (name: Name): Counter => new Counter(define(name, 'api', 'interface', 'method'));
  const histogram = (name: Name, ...labels: string[]): Histogram =>
    new Histogram({ ...define(name, ...labels), buckets: MICROSECONDS });
  const [successes, failures] = [counter('ovms_requests_success'), counter('ovms_requests_fail')];
  const requestTime = histogram('ovms_request_time_us', 'interface');
  const [modelTime, waitTime] = [histogram('ovms_inference_time_us'), histogram('ovms_wait_for_infer_req_time_us')];
  for (const [metric, measure] of Object.entries(GAUGES)) {
    new Gauge({
      ...define(metric as Name),
      collect() {
        this.reset();
        for (const { name, kind, version, servable } of catalog.current)
          if (kind === 'model') this.set({ name, version }, measure(servable.pipeline.queue.load));
      },
    });
  }

  /** A series exists from the load, at zero. One that has been reloaded keeps its counts. */
  const known = new Map<string, CatalogEntry>();
  let seen: unknown;
  function addSeries(): void {
    if (seen === catalog.current) return;
    seen = catalog.current;
    for (const entry of catalog.current) {
      const { name, kind, version } = entry;
      const isNew = !known.has(`${version} ${name}`);
      known.set(`${version} ${name}`, entry);
      if (!isNew) continue;
      for (const call of CALLS.values())
        for (const each of [successes, failures]) each.inc(labelsOf(call, name, version) ?? {}, 0);
      for (const label of Object.values(INTERFACES)) requestTime.zero({ interface: label, name, version });
      if (kind === 'model') for (const each of [modelTime, waitTime]) each.zero({ name, version });
    }
  }

  return {
    onRequest({ protocol, method, pipeline: name, version, status, ms, queueMs = 0, timings }) {
      const call = CALLS.get(`${protocol} ${method}`);
      const labels = call && name !== undefined && labelsOf(call, name, version);
      if (!labels) return;
      addSeries();
      (status === 200 ? successes : failures).inc(labels);
      const entry = known.get(`${version} ${name}`);
      if (!timings || !entry) return;
      requestTime.observe({ interface: call.interface, name, version: entry.version }, ms * 1000);
      for (const [key, model] of entry.uses) {
        const timing = timings.models[key];
        if (!timing?.items) continue;
        const own = { name: model.name, version: model.version };
        modelTime.observe(own, timing.ms * 1000);
        waitTime.observe(own, queueMs * 1000);
      }
    },
    metrics() {
      addSeries();
      return register.metrics();
    },
  };
}
