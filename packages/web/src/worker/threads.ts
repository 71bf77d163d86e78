import type { Helper } from '@inferloom/compiler/wasm/run/helper';
import { THREAD_FAILED, type ThreadNotice } from '../thread-protocol';

/**
 * Now and then Chromium never finishes ending a worker that has workers of its own, so there the page starts them.
 * Other browsers keep them nested, where a message needs no port and so takes the shortest way.
 */
const pageStartsThreads = (): boolean => navigator.userAgent.includes('Chrome/');

function askPage(script?: string): MessagePort {
  const { port1, port2 } = new MessageChannel();
  postMessage({ notice: 'thread', script } satisfies ThreadNotice, [port2]);
  return port1;
}

export function startHelper(): Helper {
  if (pageStartsThreads()) return askPage();
  const helper = new Worker(new URL('./helper-thread.js', import.meta.url), { type: 'module' });
  // A script that did not load raises no error of its own, so a missing thread would go unnoticed.
  helper.onerror = () => reportError(new Error(THREAD_FAILED));
  return helper;
}

/** The build makes ONNX Runtime's glue call this hook, where it exists, in place of `new Worker`. */
export function hookOnnxThreads(): void {
  if (!pageStartsThreads()) return;
  const inferloomStartThread = (script: string): object => {
    const port = askPage(script);
    return Object.assign(port, { terminate: () => port.close() });
  };
  Object.assign(globalThis, { inferloomStartThread });
}
