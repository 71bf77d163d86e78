// Says what just happened: at the foot of the screen, wherever the page is scrolled, and to a screen reader.
import { messageOf } from './advice';
import { byId } from './dom';
import { keepFocus } from './focus';

const SHOWN_MS = 10_000;

const toast = byId('toast');
export const undoButton = byId('undo');
let timer: number | undefined;

function show(text: string, undo?: () => void): void {
  clearTimeout(timer);
  keepFocus(() => {
    byId('news').textContent = text;
    undoButton.hidden = !undo;
    undoButton.onclick = undo ?? null;
    byId('dismiss').hidden = text === '';
  }, byId('people-title'));
}

function dismissSoon(): void {
  timer = setTimeout(() => (toast.matches(':hover, :has(:focus-visible)') ? dismissSoon() : show('')), SHOWN_MS);
}

export function tell(text: string, undo?: () => void): void {
  show(text, undo);
  dismissSoon();
}

/** This stays until it is dismissed or replaced. */
export const tellFailure = (error: unknown): void => show(messageOf(error));

byId('dismiss').addEventListener('click', () => show(''));
