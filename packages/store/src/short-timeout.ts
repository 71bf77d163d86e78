const TICK_MS = 500;
/** For a response that the caller has a fallback for. */
export const SHORT_TIMEOUT_MS = 5000;

/** Counts ticks and not elapsed time, so a thread that was blocked by a model does not time out on a waiting response. */
export function setShortTimeout(onTimeout: () => void): ReturnType<typeof setInterval> {
  let waited = 0;
  return setInterval(() => {
    waited += TICK_MS;
    if (waited === SHORT_TIMEOUT_MS) onTimeout();
  }, TICK_MS);
}
