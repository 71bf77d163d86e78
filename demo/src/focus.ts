/** Focuses any element. One that is no control stays out of the tab order. */
export function focusOn(element: HTMLElement): void {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Makes a change to the page. If that removes, hides or disables what had the focus, `fallback` gets it. */
export function keepFocus(change: () => void, fallback: HTMLElement): void {
  const focused = document.activeElement;
  change();
  if (!(focused instanceof HTMLElement) || focused === document.body) return;
  const isUsable = focused.isConnected && !focused.closest('[hidden]') && !focused.matches(':disabled');
  if (!isUsable) focusOn(fallback);
  // An element that is moved loses the focus.
  else if (document.activeElement !== focused) focusOn(focused);
}
