import { make } from './dom';

const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes('Files') ?? false;

/** Takes files that are dropped anywhere on the page, which shows `text` while they are over it. */
export function onDrop(text: string, take: (files: File[]) => void): void {
  const overlay = make('div', { id: 'drop', className: 'drop', hidden: true }, text);
  document.body.append(overlay);
  const hide = (): void => {
    overlay.hidden = true;
  };
  const show = (event: DragEvent): void => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = false;
  };
  addEventListener('dragenter', show);
  addEventListener('dragover', show);
  // With nothing to go to, the drag has left the window or been cancelled.
  addEventListener('dragleave', (event) => event.relatedTarget || hide());
  // A browser may not report that. None of these comes while a drag lasts.
  for (const type of ['dragend', 'pointermove', 'pointerdown', 'keydown']) addEventListener(type, hide);
  addEventListener('drop', (event) => {
    hide();
    if (!hasFiles(event)) return;
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });
}
