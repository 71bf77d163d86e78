import { byId, make } from './dom';
import { onDrop } from './drop';
import { isVideo } from './files';

const strip = byId('strip');
const buttons = new Map<File, HTMLButtonElement>();

/** Makes a button open a file input. */
export function onChoose(button: string, input: string, take: (files: File[]) => void): void {
  const chooser = byId<HTMLInputElement>(input);
  byId(button).addEventListener('click', () => chooser.click());
  chooser.addEventListener('change', () => {
    take([...(chooser.files ?? [])]);
    // Otherwise the same file could not be chosen twice running.
    chooser.value = '';
  });
}

function previewOf(file: File): HTMLElement | string {
  if (isVideo(file)) return '▶';
  const image = make('img', { src: URL.createObjectURL(file), alt: '', loading: 'lazy', draggable: false });
  image.onload = image.onerror = () => {
    URL.revokeObjectURL(image.src);
    if (image.naturalWidth === 0) image.replaceWith('?');
  };
  return image;
}

/** Files that are chosen or dropped join a strip under the stage, and the first of them is shown. */
export function pickFiles(show: (file: File) => void): void {
  const add = (files: File[]): void => {
    for (const file of files) {
      const properties = { title: file.name, ariaLabel: file.name, onclick: () => show(file) };
      const button = make('button', properties, previewOf(file));
      buttons.set(file, button);
      strip.append(make('li', {}, button));
    }
    strip.hidden = buttons.size === 0;
    if (files[0]) show(files[0]);
  };
  onChoose('open', 'files', add);
  onDrop('Drop photos or a video', add);
}

export function markFile(shown: File | undefined): void {
  for (const [file, button] of buttons) button.ariaCurrent = String(file === shown);
  if (shown) buttons.get(shown)?.scrollIntoView({ block: 'nearest', inline: 'center' });
}
