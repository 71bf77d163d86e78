import { locate } from '@inferloom/core';
import { fit } from './fit';
import type { Job, JobEvent } from './protocol';

/** The worker's side. It never yields, since it is stopped by ending its worker. */
export function runJob({ batch, settings }: Job, post: (event: JobEvent) => void): void {
  try {
    const fitting = fit(batch, settings);
    let step = fitting.next();
    for (; !step.done; step = fitting.next()) post({ progress: step.value });
    post({ trained: step.value });
  } catch (thrown) {
    post({ error: locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.').toJSON() });
  }
}
