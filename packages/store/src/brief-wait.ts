const TICK_MS = 500;
/** For an answer that the caller can do without. */
export const BRIEF_WAIT_MS = 5000;

/** Counts ticks, so that a thread that was busy with another model does not give up on an answer that has come. */
export function afterBriefWait(giveUp: () => void): ReturnType<typeof setInterval> {
  let waited = 0;
  return setInterval(() => {
    waited += TICK_MS;
    if (waited === BRIEF_WAIT_MS) giveUp();
  }, TICK_MS);
}
