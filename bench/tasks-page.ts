// Runs one side of a task for bench/tasks.ts, in a page.
import { timeRuns } from './serve-calls';

const WARM_UP_MS = 400;

// MediaPipe would report its use to Google.
const policy = { httpEquiv: 'Content-Security-Policy', content: "connect-src 'self' blob: data:" };
document.head.append(Object.assign(document.createElement('meta'), policy));

let run: (input: unknown) => Promise<ArrayLike<number>>;
let input: unknown;

window.task = {
  async open({ script, side, settings }) {
    run = await (await import(script))[side](settings);
  },
  /** Sets the input that is timed, and gives its result. */
  async use(given) {
    input = given;
    let result = await run(input);
    for (const start = performance.now(); performance.now() - start < WARM_UP_MS; ) result = await run(input);
    return Array.from(result);
  },
  measure: (ms) => timeRuns(() => run(input), ms),
};
