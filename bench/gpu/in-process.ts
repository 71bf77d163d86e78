import { fork } from 'node:child_process';
import type { Answer, Request } from './answer';
import { inArchive } from './archive';

/** Browsers have relaxed SIMD, which the compiler uses. Node has it without a flag from version 22. */
const FLAGS = Number.parseInt(process.versions.node, 10) < 22 ? ['--experimental-wasm-relaxed-simd'] : [];

/** Runs a row in a process of its own, so that it starts cold, and a driver that crashes or hangs costs only that row. */
export function inProcess(request: Request, limitMs: number): Promise<Answer> {
  const child = fork(inArchive('bench/row.js'), {
    // Optimising ONNX Runtime's binary takes V8 many seconds, which a check has no use for.
    execArgv: request.budget ? FLAGS : [...FLAGS, '--liftoff-only'],
    serialization: 'advanced',
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let answer: Answer | undefined;
  const end = (given: Answer): void => {
    answer ??= given;
    // Dawn keeps its process alive.
    child.kill('SIGKILL');
  };
  const limit = setTimeout(end, limitMs, { failure: 'It did not end.' });
  child.once('message', end).send(request);
  return new Promise((resolve) =>
    child.on('close', (status, signal) => {
      clearTimeout(limit);
      resolve(answer ?? { failure: `Its process ended with ${signal ?? `status ${status}`}.` });
    }),
  );
}
