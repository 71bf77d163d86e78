import type { Progress } from 'inferloom';
import { byId, make } from './dom';

const panel = byId('loading');
const title = byId('loading-title');
const downloads = new Map<string, { bar: HTMLProgressElement; amount: HTMLElement }>();

function amountOf({ loaded, total, cached }: Progress): string {
  if (cached) return 'cached';
  const [unit, size, digits] = (total ?? loaded) < 1e6 ? ['kB', 1e3, 0] : ['MB', 1e6, 1];
  const inUnits = (bytes: number): string => (bytes / size).toFixed(digits);
  return `${inUnits(loaded)}${total ? ` of ${inUnits(total)}` : ''} ${unit}`;
}

export function startLoading(): void {
  downloads.clear();
  byId('downloads').replaceChildren();
  title.textContent = 'Loading the models…';
  panel.hidden = false;
}

/** One bar a model. It follows that model's current file, since the sizes of later ones are not known. */
export function showProgress(progress: Progress): void {
  const { model, loaded, total } = progress;
  const row = downloads.get(model) ?? { bar: make('progress', { ariaLabel: model }), amount: make('span') };
  if (!downloads.has(model)) byId('downloads').append(make('span', {}, model), row.bar, row.amount);
  downloads.set(model, row);
  if (total) row.bar.value = loaded / total;
  else row.bar.removeAttribute('value');
  row.amount.textContent = amountOf(progress);
}

export function stopLoading(): void {
  panel.hidden = true;
}
