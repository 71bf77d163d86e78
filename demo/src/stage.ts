import { byId, counted, setText } from './dom';
import { keepFocus } from './focus';
import { clearFaces, drawFaces, mirrorFaces } from './overlay';
import { showPlayer } from './player';
import type { SeenFace } from './recognise';
import { type Source, sizeOf } from './source';

const frame = byId('frame');
const mirror = byId<HTMLInputElement>('mirror');
const summary = byId('summary');

/** People expect a mirror of a camera, and not of a file. */
const mirrored = { camera: true, video: false, animation: false, photo: false };
let shown: Source | undefined;

function applyMirror(): void {
  if (shown) mirrored[shown.kind] = mirror.checked;
  frame.classList.toggle('mirrored', mirror.checked);
  mirrorFaces(mirror.checked);
}

function fit(): void {
  const size = shown && sizeOf(shown);
  if (size?.height) frame.style.setProperty('--ratio', String(size.width / size.height));
}

function put(source: Source | undefined): void {
  shown = source;
  showFaces(undefined);
  byId('media').replaceChildren(...(source ? [source.element] : []));
  keepFocus(() => {
    frame.hidden = mirror.disabled = !source;
    showPlayer(source);
  }, byId('stage'));
  byId('notice').hidden = Boolean(source);
  byId('camera-label').textContent = source?.kind === 'camera' ? 'Stop camera' : 'Start camera';
  byId('camera').classList.toggle('primary', !source);
}

export function showSource(source: Source): void {
  put(source);
  mirror.checked = mirrored[source.kind];
  applyMirror();
  fit();
  // A phone's camera changes shape when the phone is turned.
  source.element.addEventListener('resize', fit);
}

export function showNotice(title: string, text: string): void {
  put(undefined);
  byId('notice-title').textContent = title;
  byId('notice-text').textContent = text;
}

/** On a phone, the stage may be off the screen when something happens there. */
export function revealStage(): void {
  byId('stage').scrollIntoView({ block: 'nearest' });
}

/** `undefined` means that nothing has looked yet, which is not the same as finding nobody. */
export function showFaces(faces: SeenFace[] | undefined): void {
  if (faces && shown) drawFaces(faces, sizeOf(shown));
  else clearFaces();
  setText(summary, faces ? summarise(faces) : '');
}

function summarise(faces: SeenFace[]): string {
  if (faces.length === 0) return 'No face in view';
  const known = faces.filter((face) => face.match).length;
  return `${counted(faces.length, 'face')} · ${known > 0 ? `${known} known` : 'select one to name it'}`;
}

mirror.addEventListener('change', applyMirror);
