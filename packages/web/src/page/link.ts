import { failure, reasonOf } from '@inferloom/core/errors';
import type { WorkerLink } from '@inferloom/runtime/handle/connection';
import type { Notice } from '@inferloom/runtime/protocol';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import { onUnreadable } from '../on-unreadable';
import { THREAD_FAILED, type ThreadNotice } from '../thread-protocol';

function startThread({ data, ports }: MessageEvent<ThreadNotice>, onDeath: (reason: string) => void): Worker {
  const thread = new Worker(new URL('./helper-thread.js', import.meta.url), { type: 'module' });
  thread.addEventListener('error', (event) => {
    event.preventDefault();
    onDeath(event.message ? `A helper thread crashed: ${reasonOf(event)}` : `${THREAD_FAILED}.`);
  });
  thread.postMessage(data, [...ports]);
  return thread;
}

export function linkWorker(start: () => Worker, onDeath: (reason: string) => void): WorkerLink {
  let worker: Worker;
  try {
    worker = start();
  } catch (thrown) {
    const remedy =
      'Serve the library from the page\'s own origin. The "worker" option is a function that returns a new Worker.';
    throw failure('worker-failed', `The worker could not be started: ${reasonOf(thrown)}`, remedy, thrown);
  }
  worker.addEventListener('error', (event) => {
    event.preventDefault();
    onDeath(
      event.message
        ? `The worker crashed: ${reasonOf(event)}`
        : "The worker's script did not load. It must be served as JavaScript, be allowed by worker-src, and have the page's Cross-Origin-Embedder-Policy.",
    );
  });
  onUnreadable(worker, () => onDeath(UNREADABLE));
  // Browsers have no event for a worker's end, but they do release its locks.
  worker.addEventListener('message', ({ data }: MessageEvent<Notice | undefined>) => {
    if (data?.notice === 'ready' && data.lock)
      void navigator.locks.request(data.lock, () => onDeath('The worker stopped.'));
  });
  const threads: Worker[] = [];
  worker.addEventListener('message', (event) => {
    if (event.data?.notice === 'thread') threads.push(startThread(event, onDeath));
  });
  return {
    endpoint: worker,
    async terminate() {
      for (const each of [worker, ...threads]) each.terminate();
    },
  };
}
