// A fault that lasts until something is done about it. It stays at the top of the screen, wherever the page is scrolled.
import { detailsOf, messageOf } from './advice';
import { make } from './dom';
import { keepFocus } from './focus';

interface Remedy {
  retry(): void;
  label?: string;
  /** Takes the problem away. */
  signal?: AbortSignal;
}

const main = document.querySelector('main') as HTMLElement;
const banners = make('div', { id: 'problem', className: 'problems', role: 'alert' });
main.before(banners);

export function showProblem(title: string, error: unknown, { retry, label = 'Try again', signal }: Remedy): void {
  const details = detailsOf(error);
  const text = make('div', {}, make('h2', {}, title), make('p', {}, messageOf(error)));
  if (details) text.append(make('details', {}, make('summary', {}, 'Technical details'), details));
  const button = make('button', { type: 'button' }, label);
  const banner = make('div', { className: 'problem' }, text, button);
  const remove = (): void => keepFocus(() => banner.remove(), main);
  button.onclick = () => {
    remove();
    retry();
  };
  signal?.addEventListener('abort', remove);
  banners.append(banner);
}
