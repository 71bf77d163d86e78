import * as api from '../../../dist/web/worker.js';
import { isOpen } from './frames.js';
import { sabotage, spy, statusStep } from './saboteur.js';

addEventListener('message', start, { once: true });

function start({ data: memory }) {
  const frames = [];
  const { board, beat, watchGpu } = sabotage(memory, {
    every: (work) => setInterval(work, 10),
    openFrames: () => frames.filter(isOpen).length,
    deaths: {
      exit: () => close(),
      crash: () => reportError(new Error('Struck')),
      terminate: () => postMessage('terminate'),
    },
  });
  watchGpu(globalThis);
  addEventListener('unhandledrejection', ({ reason }) => {
    board.add('unhandled', 1);
    console.error('Unhandled in a worker:', reason?.stack ?? reason);
  });

  spy(globalThis, 'createImageBitmap', (bitmap) => bitmap.then((made) => frames.push(made), String));
  addEventListener('message', ({ data }) => {
    beat();
    // The inputs of a run, as comlink sends them.
    frames.push(data?.argumentList?.[1]?.value?.inputs?.image);
  });

  const calls = [
    [globalThis, 'fetch', 'postMessage', 'createImageBitmap'],
    [ReadableStreamDefaultReader.prototype, 'read'],
    [Cache.prototype, 'match', 'put'],
    [SubtleCrypto.prototype, 'digest'],
    [MessagePort.prototype, 'postMessage'],
    [WebAssembly, 'compile', 'instantiate'],
    [GPUQueue.prototype, 'submit'],
  ];
  // Only from `ready` on: a page cannot tell a worker that ends before that from one that is slow to start.
  addEventListener(
    'message',
    () => {
      for (const [owner, ...methods] of calls) for (const method of methods) spy(owner, method, beat);
    },
    { once: true },
  );
  api.serveSteps([statusStep(api)]);
}
