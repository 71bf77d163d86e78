import { getOrInsert } from '@inferloom/core/collections';
import type { Runnable } from '@inferloom/formats/runnable';
import type { Candidate, StartedEngine } from './choose';
import type { Backend } from './opened';

export const ON_WASM = 'So it runs on WASM.';

/** The row for onnxruntime-web, without its `start`, which differs by platform. */
export const ONNX_WEB = { engine: 'onnxruntime-web', format: 'onnx', backend: 'wasm', reason: ON_WASM } as const;

export interface EngineRequest {
  backend: 'auto' | Backend;
  threads?: number;
  compile: boolean;
  /** Why the GPU failed an earlier worker. `auto` then skips it. */
  gpuFailure?: string;
}

/** A row of a platform's table of engines: one engine on one backend. */
export interface EngineEntry extends Candidate {
  format: Runnable['format'];
  /** It is offered even when the request names another backend. */
  ignoresBackend?: boolean;
}

/** The ways to run a format, best first. */
export type Candidates = (format: Runnable['format'], request: EngineRequest) => Candidate[];

/**
 * Selects the rows of a table by format and by the requested backend. A row that is `false` is skipped. Each engine
 * starts once on a backend, however many models use it.
 */
export function candidatesFrom(table: (request: EngineRequest) => (EngineEntry | false)[]): Candidates {
  const started = new Map<string, Promise<StartedEngine>>();
  return (format, request) =>
    table(request).flatMap((entry) => {
      if (!entry || entry.format !== format) return [];
      const isRequested = entry.backend === request.backend;
      if (!isRequested && request.backend !== 'auto' && !entry.ignoresBackend) return [];
      const start = () => getOrInsert(started, `${entry.engine} ${entry.backend}`, entry.start);
      if (!isRequested) return { ...entry, start };
      // A GPU that is asked for has nothing to prove.
      const isEager = entry.isEager || (entry.engine === 'compiled' && entry.backend === 'webgpu');
      return { ...entry, reason: 'It was asked for.', findDevice: undefined, isEager, start };
    });
}
