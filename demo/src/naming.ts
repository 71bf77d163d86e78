// Names a face, or takes a wrong name back.
import { similarity } from 'inferloom/faces';
import { type EmbeddedFace, type Gallery, InferloomError, photoId } from 'inferloom/gallery';
import { messageOf, VisitorError } from './advice';
import { counted } from './dom';
import type { History } from './history';
import { ask, Doubt } from './name-dialog';
import { findPerson } from './names';
import type { SeenFace } from './recognise';
import { isStill, type Source } from './source';
import { thumbnailOf } from './thumbnail';

/** A face as it was when it was clicked. The video runs on behind the dialog, and someone else may take its place. */
interface Chosen {
  views: readonly EmbeddedFace[];
  thumbnail: string;
}

const UNSEEN = 'This face has not been seen clearly yet. Cancel, and select it again in a moment.';

/** The ids of the person's stored views that give this face their name. */
function viewsMatching(gallery: Gallery, name: string, { views }: Chosen): string[] {
  const { people, space = '' } = gallery.export([name]);
  const threshold = gallery.threshold ?? 1;
  return (people[0]?.photos ?? [])
    .map(({ embedding }) => Float32Array.from(embedding))
    .filter((embedding) => views.some((view) => similarity(view.embedding, embedding) >= threshold))
    .map((embedding) => photoId({ embedding, space }));
}

async function enrol(gallery: Gallery, name: string, { views, thumbnail }: Chosen, force: boolean): Promise<void> {
  // A wrong name must not put a stranger's picture beside someone in the list.
  const known = findPerson(gallery, name);
  const isTheirs = !known?.thumbnail || views.some((view) => gallery.verify(name, view));
  await gallery.enrol(name, views, { thumbnail: isTheirs ? thumbnail : undefined, force });
}

async function remember(history: History, typed: string, chosen: Chosen): Promise<void> {
  const { gallery } = history;
  const name = findPerson(gallery, typed)?.name ?? typed;
  const save = (force: boolean, mistaken?: string): Promise<void> =>
    history.record({
      label: `naming ${name}`,
      names: [name, mistaken ?? name],
      async make() {
        if (mistaken) await gallery.split(mistaken, viewsMatching(gallery, mistaken, chosen), name);
        await enrol(gallery, name, chosen, force);
        return mistaken ? `Corrected ${mistaken} to ${name}.` : `Remembered ${name}.`;
      },
    });
  await save(false).catch((error) => {
    if (!(error instanceof InferloomError && error.code === 'face-taken')) throw error;
    const other = chosen.views.map((view) => gallery.identify(view)?.name).find((each) => each && each !== name);
    throw new Doubt(`This face is remembered as ${other}. Is ${name} someone else, who looks alike?`, [
      { label: 'No, correct the name', choose: () => save(true, other) },
      { label: 'Yes, someone else', choose: () => save(true) },
    ]);
  });
}

function forget(history: History, name: string, chosen: Chosen): Promise<void> {
  const { gallery } = history;
  return history.record({
    label: `forgetting a face of ${name}`,
    names: [name],
    async make() {
      const ids = viewsMatching(gallery, name, chosen);
      await Promise.all(ids.map((id) => gallery.removePhoto(name, id)));
      return findPerson(gallery, name) ? `Forgot ${counted(ids.length, 'view')} of ${name}.` : `Forgot ${name}.`;
    },
  });
}

export function askName(history: History, source: Source, face: SeenFace, returnTo: () => HTMLElement): void {
  const { match, views } = face;
  const thumbnail = thumbnailOf(source, face);
  const sound = views.filter((view) => !view.quality?.flags.length);
  const isLive = !isStill(source);
  ask({
    title: 'Who is this?',
    picture: thumbnail,
    name: match?.name ?? '',
    action: 'Remember',
    others: match
      ? [{ label: 'Forget this face', choose: () => forget(history, match.name, { views, thumbnail }) }]
      : [],
    warning: views.length === 0 ? UNSEEN : undefined,
    returnTo,
    async onName(name) {
      if (views.length === 0) throw new VisitorError(UNSEEN);
      // With no sound view, the gallery's refusal says what is wrong with the newest.
      await remember(history, name, { views: sound.length > 0 ? sound : views.slice(-1), thumbnail }).catch((error) => {
        if (!isLive || error.code !== 'poor-face') throw error;
        throw new VisitorError(`${messageOf(error)} Then cancel, and select the face again.`);
      });
    },
  });
}
