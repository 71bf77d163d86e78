import { Activity, createElement, createRoot, StrictMode } from 'react';

export { usePipeline, useStream } from 'inferloom/react';

/** The workers that the page has started, each with whether it has been ended. */
export const workers = [];
globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    workers.push(this);
  }
  terminate() {
    this.hasEnded = true;
    super.terminate();
  }
};

export async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 10));
}

const Probe = ({ useHook, given, seen }) => void seen.push(useHook(given));

/** Renders a hook under StrictMode. `seen` has what it gave at each render. */
export function mount(useHook, props) {
  const seen = [];
  const root = createRoot(document.body.appendChild(document.createElement('div')));
  const render = (given, mode = 'visible') =>
    root.render(
      createElement(
        StrictMode,
        null,
        createElement(Activity, { mode }, createElement(Probe, { useHook, given, seen })),
      ),
    );
  render(props);
  return {
    seen,
    render,
    unmount: () => root.unmount(),
    /** The next state, from this render on, that passes a test. */
    async next(isWanted) {
      const from = seen.length;
      await until(() => seen.slice(from).some(isWanted));
      return seen.slice(from).find(isWanted);
    },
  };
}
