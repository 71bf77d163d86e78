// The liveness check: its switch, its prompts and its verdict.

import type { Gallery } from 'inferloom/gallery';
import {
  createLivenessCheck,
  type LivenessFace,
  type LivenessFailure,
  type LivenessPrompt,
  type LivenessState,
} from 'inferloom/liveness';
import { byId, setText } from './dom';
import { keepFocus } from './focus';

/** Whoever faces the screen has their own left on its left, mirrored or not. */
const PROMPTS: Record<LivenessPrompt, string> = {
  'turn-left': '← Turn your head to your left',
  'turn-right': 'Turn your head to your right →',
  blink: 'Close your eyes for a moment',
  'face-camera': 'Look straight at the camera',
  'come-closer': 'Come closer to the camera',
  'one-person': 'One person at a time, please',
};

const FAILURES: Record<LivenessFailure, string> = {
  timeout: 'The move was not seen in time. Use good light, and make each move clearly.',
  'wrong-move': 'That was not the move that was asked for. Wait for each prompt, and follow its arrow.',
  'no-depth': 'The face looked flat, as a picture does. Turn your head, and not the camera.',
  'face-lost': 'The face went out of view. Stay in the picture, and turn a little less.',
  'second-face': 'A second face came into view. Do the check alone.',
  'face-changed': 'The face changed during the check. One person must do all of it.',
};

const toggle = byId<HTMLInputElement>('liveness');
const panel = byId('challenge');
const again = byId('challenge-again');

export const wantsLiveness = (): boolean => toggle.checked;

export function onLivenessChange(listener: () => void): void {
  toggle.addEventListener('change', () => {
    panel.hidden = !toggle.checked;
    listener();
    if (toggle.checked) panel.scrollIntoView({ block: 'nearest' });
  });
}

function show(title: string, text: string, state?: LivenessState): void {
  setText(byId('challenge-title'), title);
  setText(byId('challenge-text'), text);
  panel.dataset.status = state?.status ?? 'waiting';
  byId<HTMLProgressElement>('challenge-progress').value = state?.progress ?? 0;
  keepFocus(() => {
    again.hidden = !state || state.prompt !== null;
  }, toggle);
}

function showState(state: LivenessState, gallery: Gallery): void {
  if (state.status === 'passed') {
    const name = gallery.identify(state.face)?.name;
    show('Passed', name ? `${name} made every move.` : 'Every move was made, by someone who has no name here.', state);
  } else if (state.status === 'failed') show('Not passed', FAILURES[state.reason], state);
  else {
    const steps =
      state.status === 'waiting' ? 'Then the check will start.' : `${state.done} of ${state.total} moves made`;
    show(PROMPTS[state.prompt], steps, state);
  }
}

/** Says why no check is running. */
export const showNoCheck = (text: string): void => show('Liveness check', text);

/** Starts a check, and gives what takes the faces of each frame. */
export function startCheck(gallery: Gallery): (faces: readonly LivenessFace[]) => void {
  const check = createLivenessCheck();
  again.onclick = () => {
    check.restart();
    showState(check.state, gallery);
  };
  showState(check.state, gallery);
  return (faces) => showState(check.update(faces), gallery);
}
