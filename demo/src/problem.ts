import { InferloomError } from 'inferloom';
import { byId } from './dom';

const banner = byId('problem');
const retryButton = byId('problem-retry');

/** The library's messages already say what to do. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function showProblem(title: string, error: unknown, retry: () => void, label = 'Try again'): void {
  const isOtherModel = error instanceof InferloomError && error.code === 'space-mismatch';
  const advice = isOtherModel ? ' To start afresh with this model, export the people below and delete them.' : '';
  byId('problem-title').textContent = title;
  byId('problem-text').textContent = messageOf(error) + advice;
  retryButton.textContent = label;
  retryButton.onclick = () => {
    clearProblem();
    retry();
  };
  banner.hidden = false;
  // On a phone, the backend switch is a screen or two below.
  banner.scrollIntoView({ block: 'nearest' });
}

export function clearProblem(): void {
  banner.hidden = true;
}
