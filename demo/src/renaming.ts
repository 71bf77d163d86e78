import type { EnrolledPerson } from 'inferloom/gallery';
import type { History } from './history';
import { ask, Doubt } from './name-dialog';
import { findPerson } from './names';

async function rename(history: History, from: string, to: string): Promise<void> {
  const { gallery } = history;
  const other = findPerson(gallery, to)?.name ?? from;
  if (other === from) {
    const make = () => gallery.rename(from, to).then(() => `Renamed ${from} to ${to}.`);
    return to === from ? undefined : history.record({ label: `renaming ${from}`, names: [from], make });
  }
  const make = () => gallery.merge(from, other).then(() => `Merged ${from} into ${other}.`);
  throw new Doubt(
    `${other} is in the list already. If this is the same person, merge them. If not, type another name.`,
    [{ label: 'Merge', choose: () => history.record({ label: `merging ${from}`, names: [from, other], make }) }],
  );
}

/** `buttonOf` gives a person's Rename button, which has the focus afterwards. */
export function askNewName(
  history: History,
  { name, thumbnail }: EnrolledPerson,
  buttonOf: (name: string | undefined) => HTMLElement,
): void {
  let typed = name;
  const { gallery } = history;
  ask({
    title: `Rename ${name}`,
    picture: thumbnail,
    name,
    action: 'Rename',
    returnTo: () => buttonOf((findPerson(gallery, name) ?? findPerson(gallery, typed))?.name),
    onName(to) {
      typed = to;
      return rename(history, name, to);
    },
  });
}
