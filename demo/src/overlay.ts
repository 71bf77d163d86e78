// Each face is a button over the picture, which gives it focus, keys and a spoken name.
import { type Label, type LabelSide, type PlacedLabel, placeLabels } from 'inferloom/draw';
import { byId, make } from './dom';
import { keepFocus } from './focus';
import type { SeenFace } from './recognise';

/** A face's button. `face` stays the newest sighting for as long as the face is followed. */
interface Marker {
  face: SeenFace;
  button: HTMLButtonElement;
  label: HTMLElement;
  /** Measuring costs a layout, so this is kept until the text or the page's size changes. */
  labelSize?: { width: number; height: number };
  side: LabelSide;
}

/** Between a box and its label, in CSS pixels. */
const GAP = 4;

const layer = byId('faces');
let markers: Marker[] = [];
let size = { width: 1, height: 1 };
/** The picture's size on the page. */
let shownSize = size;
let isMirrored = false;
let select: (face: SeenFace, returnTo: () => HTMLElement) => void;

/** `returnTo` gives the face's button or, once the face has gone, the picture. */
export function onSelectFace(listener: typeof select): void {
  select = listener;
}

function addMarker(face: SeenFace): Marker {
  const label = make('span', { className: 'label', dir: 'auto' });
  const button = make('button', { className: 'face', ariaHasPopup: 'dialog' }, label);
  const marker: Marker = { face, button, label, side: 'below' };
  button.addEventListener('click', () => select(marker.face, () => (button.isConnected ? button : byId('stage'))));
  layer.append(button);
  return marker;
}

function isSameFace(before: SeenFace, now: SeenFace): boolean {
  if (before.id !== null) return before.id === now.id;
  // A face with no id yet can only be followed by its place.
  return Math.hypot(before.box.x - now.box.x, before.box.y - now.box.y) < now.box.width / 2;
}

/** Only the position is mirrored, so the label still reads from left to right. */
function onPage({ x, y, width, height }: SeenFace['box']): SeenFace['box'] {
  const scale = shownSize.width / size.width;
  const left = isMirrored ? size.width - x - width : x;
  return { x: left * scale, y: y * scale, width: width * scale, height: height * scale };
}

function measure({ label }: Marker): { width: number; height: number } {
  label.style.width = '';
  // `offsetWidth` is rounded, and a fraction too little would cut the text.
  return { width: label.offsetWidth + 1, height: label.offsetHeight };
}

/** If a name finds no room, all are shortened to little more than their faces' widths. */
function findPlaces(labels: Label[]): PlacedLabel[] {
  const places = placeLabels(labels, shownSize, GAP);
  const isName = (index: number): boolean => Boolean(markers[index]?.face.match);
  if (places.every(({ isClear }, index) => isClear || !isName(index))) return places;
  const shortened = labels.map((label, index) => {
    const most = Math.max(1.3 * label.box.width, 3 * label.height);
    return isName(index) ? { ...label, width: Math.min(label.width, most) } : label;
  });
  return placeLabels(shortened, shownSize, GAP);
}

function layOut(): void {
  const labels = markers.map((marker) => {
    marker.labelSize ??= measure(marker);
    return { box: onPage(marker.face.box), side: marker.side, ...marker.labelSize };
  });
  for (const [index, place] of findPlaces(labels).entries()) {
    const [marker, { box }] = [markers[index] as Marker, labels[index] as (typeof labels)[number]];
    Object.assign(marker.button.style, {
      left: `${box.x}px`,
      top: `${box.y}px`,
      width: `${box.width}px`,
      height: `${box.height}px`,
      // Where boxes overlap, the smaller takes the click, since the larger has room to spare.
      zIndex: Math.max(1, Math.round(shownSize.width - box.width)),
    });
    marker.label.style.translate = `${place.x - box.x}px ${place.y - box.y}px`;
    marker.label.style.width = `${place.width}px`;
    marker.label.classList.toggle('crowded', !place.isClear);
    marker.side = place.side;
  }
}

function caption(marker: Marker): void {
  const { face, button, label } = marker;
  const { match, isChecking } = face;
  const text = match?.name ?? (isChecking ? 'Checking…' : 'Unknown');
  if (label.textContent !== text) [label.textContent, marker.labelSize] = [text, undefined];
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
    caption(marker);
    return marker;
  });
  // Where there is no room for every label, names come first.
  markers.sort((a, b) => Number(!a.face.match) - Number(!b.face.match));
  for (const { button } of unclaimed) keepFocus(() => button.remove(), byId('stage'));
  layOut();
}

export function clearFaces(): void {
  drawFaces([], size);
}

export function mirrorFaces(mirrored: boolean): void {
  isMirrored = mirrored;
  layOut();
}

new ResizeObserver(([entry]) => {
  shownSize = entry?.contentRect ?? shownSize;
  for (const marker of markers) marker.labelSize = undefined;
  layOut();
}).observe(layer);
