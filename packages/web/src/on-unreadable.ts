/** Chromium delivers a message that overflows the reader's stack as `null`, and fires no `messageerror`. */
export function onUnreadable(port: EventTarget, listener: () => void): void {
  port.addEventListener('messageerror', listener);
  port.addEventListener('message', (event) => (event as MessageEvent).data === null && listener());
}
