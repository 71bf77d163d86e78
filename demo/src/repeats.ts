/** A touch screen may not count taps, so two that are this close in time and place are one double tap. */
const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS] = [400, 24];

/**
 * A click often puts another control under the pointer: the next row's Delete, Undo, or a button of a dialog. This keeps
 * the second click of a double click, and an Enter that is held down, from pressing it or taking the focus.
 */
export function ignoreRepeats(): void {
  let first: { event: MouseEvent; control: Element | null } | undefined;

  function isSecond(event: MouseEvent, { timeStamp, clientX, clientY }: MouseEvent): boolean {
    const isNear = Math.hypot(event.clientX - clientX, event.clientY - clientY) < DOUBLE_TAP_PIXELS;
    const isDoubleTap =
      isNear && event.timeStamp - timeStamp < DOUBLE_TAP_MS && matchMedia('(pointer: coarse)').matches;
    return event.detail > 1 || isDoubleTap;
  }

  function onClick(event: MouseEvent): void {
    // The keyboard's clicks have no count.
    if (event.detail === 0) return;
    const control = (event.target as Element).closest('button');
    if (!first || !isSecond(event, first.event)) first = { event, control };
    // The same button may now stand for something else, as Undo does.
    else if (control && (control !== first.control || control.hasAttribute('data-once'))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  function onMouseDown(event: MouseEvent): void {
    // The first click may have put the focus in a dialog's field, or on Undo.
    if (first?.control && isSecond(event, first.event)) event.preventDefault();
  }

  addEventListener('mousedown', onMouseDown, { capture: true });
  addEventListener('click', onClick, { capture: true });
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && event.preventDefault());
}
