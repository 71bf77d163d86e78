import { Counter, Gauge, Registry } from 'prom-client';
import type { FirstGeneration, SecondGeneration, Translation } from '../../types';
import type { Meters } from '../context';
import { firstOutcomes, secondOutcomes } from './outcomes';

/** Konduit's meters, under the names that its Prometheus output has. */
export function createKonduitMetrics(config: Translation, servingId: string): Meters {
  const register = new Registry();
  return config.generation === 1 ? first(config, register) : second(config, register, servingId);
}

function gauge(register: Registry, name: string, help: string, read: () => number): void {
  new Gauge({
    ...{ name, help, registers: [register] },
    collect() {
      this.set(read());
    },
  });
}

/** The first generation's timers measure only the tasks that are running. */
function first(config: FirstGeneration, register: Registry): Meters {
  const tasks = { batch_creation: new Set<{ startedAt: number }>(), inference: new Set<{ startedAt: number }>() };
  for (const [name, active] of Object.entries(tasks)) {
    gauge(register, `${name}_seconds_active_count`, 'Tasks under way.', () => active.size);
    gauge(register, `${name}_seconds_duration_sum`, 'The time that they have taken so far.', () =>
      [...active].reduce((sum, { startedAt }) => sum + (performance.now() - startedAt) / 1000, 0),
    );
  }
  return {
    register,
    during(name, work) {
      const task = { startedAt: performance.now() };
      tasks[name].add(task);
      return work.finally(() => tasks[name].delete(task));
    },
    result: firstOutcomes(config, register) as Meters['result'],
  };
}

function second(config: SecondGeneration, register: Registry, servingId: string): Meters {
  register.setDefaultLabels({ servingId });
  const last = { requestMs: 0, pipelineMs: 0 };
  const handled = new Counter({ name: 'requests_handled_total', help: 'Predictions given.', registers: [register] });
  gauge(register, 'request_time_ms', "The last prediction's time.", () => last.requestMs);
  gauge(register, 'pipeline_time_ms', "The last prediction's time in the pipeline.", () => last.pipelineMs);
  gauge(register, 'request_throughput_reqps', 'Requests a second, one at a time, at that speed.', () =>
    last.requestMs ? 1000 / last.requestMs : 0,
  );
  new Counter({
    ...{ name: 'server_up_time_total', help: 'Seconds since the start.', registers: [register] },
    collect() {
      this.reset();
      this.inc(process.uptime());
    },
  });
  return {
    register,
    async during(name, work) {
      const startedAt = performance.now();
      const result = await work;
      if (name === 'inference') last.pipelineMs = performance.now() - startedAt;
      return result;
    },
    result: secondOutcomes(config, register) as Meters['result'],
    request({ method, status, ms }) {
      if (method !== 'predict' || status !== 200) return;
      handled.inc();
      last.requestMs = ms;
    },
  };
}
