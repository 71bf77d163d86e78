import type { Backend, Candidate, EngineName, StartedEngine } from './choose';

export const ON_WASM = 'So it runs on WASM.';

type Offer = (
  engine: EngineName,
  backend: Backend,
  asked: Backend | 'auto',
  reason: string,
  start: Candidate['start'],
) => Candidate;

/** Makes a worker's candidates. Each engine starts once on a backend, however many models ask for it. */
export function candidateMaker(): Offer {
  const started = new Map<string, Promise<StartedEngine>>();
  return (engine, backend, asked, reason, start) => ({
    engine,
    backend,
    reason: backend === asked ? 'It was asked for.' : reason,
    start() {
      const key = `${engine} ${backend}`;
      const result = started.get(key) ?? start();
      started.set(key, result);
      return result;
    },
  });
}
