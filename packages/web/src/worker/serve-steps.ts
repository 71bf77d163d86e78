import type { AnyStep } from '@inferloom/core';
import { serve } from '@inferloom/runtime/service/serve';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import type { Endpoint } from 'comlink';
import { onUnreadable } from '../on-unreadable';
import { webPlatform } from './platform';

/** Makes this module a pipeline's worker, with these steps beside the built-in ones. Outside a worker it does nothing. */
export function serveSteps(steps: readonly AnyStep[]): void {
  if (typeof DedicatedWorkerGlobalScope === 'undefined') return;
  onUnreadable(self, () => reportError(new Error(UNREADABLE)));
  const start = (lock?: string): void => void serve(webPlatform([...steps]), self as Endpoint, { lock });
  // Never released, so the page is granted it only when this worker has ended. Insecure pages have no locks.
  const lock = `inferloom-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
  const held = navigator.locks?.request(lock, () => new Promise(() => start(lock)));
  if (held) held.catch(() => start());
  else start();
}
