import { type EnrolOptions, type Gallery, InferloomError } from 'inferloom/gallery';
import { byId, make } from './dom';
import type { Marker } from './overlay';
import { tell } from './people';
import { messageOf } from './problem';
import type { SeenFace } from './recognise';
import { type Source, sizeOf } from './source';

const THUMBNAIL_SIDE = 160;

const dialog = byId<HTMLDialogElement>('naming');
const input = byId<HTMLInputElement>('name');
const portrait = byId<HTMLImageElement>('naming-face');
const refusal = byId('naming-error');
const insist = byId('naming-insist');

/** A square with room for the hair, moved as need be to stay inside the picture. */
function thumbnailOf(source: Source, { box }: SeenFace): string {
  const { width, height } = sizeOf(source);
  const side = Math.min(1.4 * Math.max(box.width, box.height), width, height);
  const x = Math.max(0, Math.min(box.x + (box.width - side) / 2, width - side));
  const y = Math.max(0, Math.min(box.y + (box.height - side) / 2, height - side));
  const canvas = make('canvas', { width: THUMBNAIL_SIDE, height: THUMBNAIL_SIDE });
  canvas.getContext('2d')?.drawImage(source.element, x, y, side, side, 0, 0, THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  return canvas.toDataURL('image/jpeg', 0.85);
}

async function enrol(gallery: Gallery, name: string, { views }: SeenFace, options: EnrolOptions): Promise<void> {
  if (views.length === 0) throw new Error('This face has not been seen clearly yet. Hold still, and try again.');
  const sound = views.filter((view) => !view.quality?.flags.length);
  // With no sound view, the gallery's refusal says what is wrong with the newest.
  await gallery.enrol(name, sound.length > 0 ? sound : views.slice(-1), options);
}

export function askName(gallery: Gallery, source: Source, marker: Marker): void {
  portrait.src = thumbnailOf(source, marker.face);
  input.value = marker.face.match?.name ?? '';
  refusal.textContent = '';
  insist.hidden = true;
  byId('naming-form').onsubmit = async (event) => {
    event.preventDefault();
    const name = input.value.trim();
    try {
      if (name === '') throw new Error('Type a name.');
      // The video runs on behind the dialog, so a second try may have newer views. The picture should match.
      if (refusal.textContent && marker.button.isConnected) portrait.src = thumbnailOf(source, marker.face);
      await enrol(gallery, name, marker.face, { thumbnail: portrait.src, force: event.submitter === insist });
      dialog.close();
      tell(`Remembered ${name}.`);
    } catch (error) {
      const isTaken = error instanceof InferloomError && error.code === 'face-taken';
      refusal.textContent = isTaken ? `${error.reason} Is this someone else?` : messageOf(error);
      insist.hidden = !isTaken;
    }
  };
  dialog.showModal();
  input.select();
}

byId('naming-cancel').addEventListener('click', () => dialog.close());
