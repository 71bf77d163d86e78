// Export and Import.
import { type Gallery, InferloomError } from 'inferloom/gallery';
import { VisitorError } from './advice';
import { counted, make } from './dom';
import type { History } from './history';
import { mergeNamesakes } from './names';

export function exportPeople(gallery: Gallery): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(gallery.export())], { type: 'application/json' }));
  make('a', { href, download: 'people.json' }).click();
  // Some browsers read the address only once the visitor has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function explain(error: unknown, file: File): unknown {
  if (!(error instanceof InferloomError) || error.code === 'storage-failed') return error;
  return new VisitorError(
    error.code === 'space-mismatch'
      ? `${file.name} was made with another face model than the people here. Name those people again from photos.`
      : `${file.name} is not a list of people, or is damaged. Choose a file that Export made.`,
  );
}

export async function importPeople(history: History, file: File): Promise<void> {
  const { gallery } = history;
  const text = await file.text();
  // Names would be enrolled with their accents lost.
  if (text.includes('\uFFFD'))
    throw new VisitorError(`${file.name} is not UTF-8 text. Choose a file that Export made, or save it as UTF-8.`);
  const countViews = (): number => gallery.people().reduce((sum, { photos }) => sum + photos, 0);
  await history.record({
    label: `importing ${file.name}`,
    async make() {
      const [known, before] = [new Set(gallery.people().map(({ name }) => name)), countViews()];
      const { refused } = await gallery.import(text).catch((error) => Promise.reject(explain(error, file)));
      const merged = await mergeNamesakes(gallery, known);
      const whose = refused[0]?.name === undefined ? '' : `, first of ${refused[0].name}`;
      const left = refused.length > 0 ? ` Left out ${counted(refused.length, 'damaged item')}${whose}.` : '';
      return `Imported ${counted(countViews() - before, 'new view')}.${left} ${merged}`.trim();
    },
  });
}
