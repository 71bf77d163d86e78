import type { EnrolledPerson, Gallery } from 'inferloom/gallery';
import { byId, counted, make } from './dom';
import { onChoose } from './file-picker';
import { messageOf } from './problem';
import type { SeenFace } from './recognise';

const undoButton = byId('undo');
const exportButton = byId<HTMLButtonElement>('export');
let rows = new Map<string, HTMLElement>();

/** Says what just happened, on the screen and to a screen reader. */
export function tell(text: string, undo?: () => Promise<unknown>): void {
  byId('news').textContent = text;
  undoButton.hidden = !undo;
  undoButton.onclick = () => undo?.().catch(tellFailure);
}

const tellFailure = (error: unknown): void => tell(messageOf(error));

async function remove(gallery: Gallery, name: string): Promise<void> {
  const all = gallery.export();
  const removed = { ...all, people: all.people.filter((person) => person.name === name) };
  await gallery.remove(name);
  tell(`Deleted ${name}.`, async () => {
    await gallery.import(removed);
    tell(`Restored ${name}.`);
    byId('people-title').focus();
  });
  // The button that had the focus is gone.
  undoButton.focus();
}

function rowOf(gallery: Gallery, { name, photos, thumbnail }: EnrolledPerson): HTMLElement {
  const onclick = () => remove(gallery, name).catch(tellFailure);
  return make(
    'li',
    {},
    thumbnail
      ? make('img', { className: 'portrait', src: thumbnail, alt: '' })
      : make('span', { className: 'portrait', ariaHidden: 'true' }, [...name][0] ?? ''),
    make(
      'div',
      {},
      make('bdi', { className: 'name', title: name }, name),
      make('small', {}, counted(photos, 'view'), make('span', { className: 'here' }, ' · here now')),
    ),
    make('button', { className: 'quiet', ariaLabel: `Delete ${name}`, onclick }, 'Delete'),
  );
}

function download(gallery: Gallery): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(gallery.export())], { type: 'application/json' }));
  make('a', { href, download: 'people.json' }).click();
  // Some browsers read the address only once the visitor has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function upload(gallery: Gallery, file: File): Promise<void> {
  const text = await file.text();
  // Names would be enrolled with their accents lost.
  if (text.includes('\uFFFD')) return tell(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  const { added, refused } = await gallery.import(text);
  const refusals = refused[0] ? ` Left out ${refused.length}. The first: ${refused[0].reason}` : '';
  tell(`Imported ${counted(added, 'new view')}.${refusals}`);
}

export function showPeople(gallery: Gallery): void {
  const list = (): void => {
    rows = new Map(gallery.people().map((person) => [person.name, rowOf(gallery, person)]));
    byId('people').replaceChildren(...rows.values());
    byId('nobody').hidden = rows.size > 0;
    exportButton.disabled = rows.size === 0;
  };
  list();
  gallery.onChange(list);
  exportButton.addEventListener('click', () => download(gallery));
  onChoose('import', 'import-file', ([file]) => file && upload(gallery, file).catch(tellFailure));
}

export function markPresent(faces: SeenFace[]): void {
  const present = new Set(faces.map((face) => face.match?.name));
  for (const [name, row] of rows) row.classList.toggle('present', present.has(name));
}
