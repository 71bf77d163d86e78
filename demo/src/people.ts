// The list of people.
import type { EnrolledPerson } from 'inferloom/gallery';
import { byId, counted, make } from './dom';
import { onChoose } from './file-picker';
import { keepFocus } from './focus';
import type { History } from './history';
import { initialOf, sortedPeople } from './names';
import { tellFailure, undoButton } from './news';
import type { SeenFace } from './recognise';
import { askNewName } from './renaming';
import { exportPeople, importPeople } from './transfer';

interface Row {
  element: HTMLElement;
  /** What it shows. */
  key: string;
}

const title = byId('people-title');
const exportButton = byId<HTMLButtonElement>('export');
let rows = new Map<string, Row>();
let present = new Set<string | undefined>();

const renameButtonOf = (name = ''): HTMLElement => rows.get(name)?.element.querySelector('button') ?? title;

async function remove(history: History, name: string): Promise<void> {
  const make = () => history.gallery.remove(name).then(() => `Deleted ${name}.`);
  await history.record({ label: `deleting ${name}`, names: [name], make });
  // The button that had the focus is gone.
  undoButton.focus();
}

function buttonOf(action: 'Rename' | 'Delete', name: string, onclick: () => unknown): HTMLElement {
  const icon = byId<HTMLTemplateElement>(`${action.toLowerCase()}-icon`).content.cloneNode(true);
  const button = make('button', { className: 'quiet', ariaLabel: `${action} ${name}`, title: action, onclick }, icon);
  button.dataset.once = '';
  return button;
}

function rowOf(history: History, person: EnrolledPerson): HTMLElement {
  const { name, photos, thumbnail } = person;
  return make(
    'li',
    { className: present.has(name) ? 'present' : '' },
    thumbnail
      ? make('img', { className: 'portrait', src: thumbnail, alt: '' })
      : make('span', { className: 'portrait', ariaHidden: 'true' }, initialOf(name)),
    make(
      'div',
      {},
      make('bdi', { className: 'name', title: name }, name),
      make('small', {}, counted(photos, 'view'), make('span', { className: 'here' }, ' · here now')),
    ),
    buttonOf('Rename', name, () => askNewName(history, person, renameButtonOf)),
    buttonOf('Delete', name, () => remove(history, name).catch(tellFailure)),
  );
}

export function showPeople(history: History): void {
  const { gallery } = history;
  function list(): void {
    // Rows that have not changed are kept, and with them the focus.
    const entries = sortedPeople(gallery).map((person): [string, Row] => {
      const [old, key] = [rows.get(person.name), `${person.photos} ${person.thumbnail}`];
      return [person.name, old?.key === key ? old : { key, element: rowOf(history, person) }];
    });
    rows = new Map(entries);
    byId('people').replaceChildren(...entries.map(([, { element }]) => element));
    byId('nobody').hidden = rows.size > 0;
    exportButton.disabled = rows.size === 0;
  }
  list();
  gallery.onChange(() => keepFocus(list, title));
  gallery.onError(tellFailure);
  exportButton.addEventListener('click', () => exportPeople(gallery));
  onChoose('import', 'import-file', ([file]) => file && importPeople(history, file).catch(tellFailure));
}

export function markPresent(faces: SeenFace[]): void {
  present = new Set(faces.map((face) => face.match?.name));
  for (const [name, { element }] of rows) element.classList.toggle('present', present.has(name));
}
