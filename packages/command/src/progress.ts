import type { Progress } from '@inferloom/store/host';
import { Presets, SingleBar } from 'cli-progress';
import { fileSize } from './terminal';

/** Draws on stderr, and only when that is a terminal. */
export function createBar(format: string): SingleBar {
  return new SingleBar(
    { format: `{bar} ${format}`, barsize: 30, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
}

export function timeLeft(elapsedMs: number, done: number, total: number): string {
  const seconds = Math.ceil(((elapsedMs / done) * (total - done)) / 1000);
  return `, ${seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
}

/** One bar for all the downloads. It appears with the first byte, so a cached start shows none. */
export class DownloadBar {
  readonly #bar = createBar('downloading models: {done} of {all}');
  readonly #files = new Map<string, Progress>();

  readonly update = (progress: Progress): void => {
    if (progress.cached) return;
    const isFirst = this.#files.size === 0;
    this.#files.set(`${progress.model}/${progress.file}`, progress);
    const files = [...this.#files.values()];
    const done = files.reduce((sum, { loaded }) => sum + loaded, 0);
    const all = files.reduce((sum, { loaded, total }) => sum + (total ?? loaded), 0);
    const payload = { done: fileSize(done), all: fileSize(all) };
    if (isFirst) this.#bar.start(all, done, payload);
    this.#bar.setTotal(all);
    this.#bar.update(done, payload);
  };

  readonly stop = (): void => {
    this.#bar.stop();
    this.#files.clear();
  };
}
