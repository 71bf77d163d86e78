// Each face is a button over the picture, which gives it focus, keys and a spoken name.
import { byId, make, setText } from './dom';
import type { SeenFace } from './recognise';

/** A face's button. `face` stays the newest sighting for as long as the face is followed. */
export interface Marker {
  face: SeenFace;
  button: HTMLButtonElement;
  label: HTMLElement;
}

/** Within this share of the frame from a side, a centred label might be cut off. */
const EDGE = 0.15;

const layer = byId('faces');
let markers: Marker[] = [];
let size = { width: 1, height: 1 };
let isMirrored = false;
let select: (marker: Marker) => void;

export function onSelectFace(listener: typeof select): void {
  select = listener;
}

function addMarker(face: SeenFace): Marker {
  const label = make('span', { className: 'label', dir: 'auto' });
  const button = make('button', { className: 'face', ariaHasPopup: 'dialog' }, label);
  const marker = { face, button, label };
  button.addEventListener('click', () => select(marker));
  layer.append(button);
  return marker;
}

function isSameFace(before: SeenFace, now: SeenFace): boolean {
  if (before.id !== null) return before.id === now.id;
  // A face with no id yet can only be followed by its place.
  return Math.hypot(before.box.x - now.box.x, before.box.y - now.box.y) < now.box.width / 2;
}

/** Only the position is mirrored, so the label still reads from left to right. */
function place({ face: { box }, button }: Marker): void {
  const [width, height, top] = [box.width / size.width, box.height / size.height, box.y / size.height];
  const left = isMirrored ? 1 - box.x / size.width - width : box.x / size.width;
  for (const [side, share] of Object.entries({ left, top, width, height })) {
    button.style.setProperty(side, `${share * 100}%`);
  }
  const centre = left + width / 2;
  button.classList.toggle('at-left', centre < EDGE);
  button.classList.toggle('at-right', centre > 1 - EDGE);
  button.classList.toggle('at-bottom', top + height > 1 - EDGE);
}

function caption({ face: { match, isChecking }, button, label }: Marker): void {
  setText(label, match?.name ?? (isChecking ? 'Checking…' : 'Unknown'));
  button.classList.toggle('known', Boolean(match));
  button.classList.toggle('checking', isChecking);
  button.title = match ? `${match.name}: cosine similarity ${match.similarity.toFixed(2)}` : 'Name this face';
}

export function drawFaces(faces: SeenFace[], frameSize: typeof size): void {
  size = frameSize;
  // Buttons are kept from frame to frame, or a click or the focus would be lost.
  const unclaimed = new Set(markers);
  // New buttons join the tab order from left to right, as they are seen.
  const inOrder = faces.toSorted((a, b) => (isMirrored ? b.box.x - a.box.x : a.box.x - b.box.x));
  markers = inOrder.map((face) => {
    const marker = [...unclaimed].find((old) => isSameFace(old.face, face)) ?? addMarker(face);
    unclaimed.delete(marker);
    marker.face = face;
    place(marker);
    caption(marker);
    return marker;
  });
  for (const { button } of unclaimed) button.remove();
}

export function clearFaces(): void {
  drawFaces([], size);
}

export function mirrorFaces(mirrored: boolean): void {
  isMirrored = mirrored;
  markers.forEach(place);
}
