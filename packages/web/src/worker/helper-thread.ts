import { createHelper, type HelperMessage } from '@inferloom/compiler/wasm/run/helper';
import type { ThreadNotice } from '../thread-protocol';

const handle = createHelper();
const help = ({ data }: MessageEvent<HelperMessage>): void => handle(data);

/** Emscripten's script knows a thread by its name, and talks through the globals. */
async function serveOnnx(script: URL, port: MessagePort): Promise<void> {
  Object.assign(self, { name: 'em-pthread', postMessage: port.postMessage.bind(port) });
  await import(/* @vite-ignore */ /* webpackIgnore: true */ script.href);
  port.onmessage = (event) => self.onmessage?.(event);
}

// A nested thread hears from its worker directly. One that the page started is first given a port.
self.onmessage = (event: MessageEvent) => {
  if (event.data.notice !== 'thread') return help(event);
  const { script }: ThreadNotice = event.data;
  const port = event.ports[0] as MessagePort;
  if (script) serveOnnx(new URL(script), port).catch(reportError);
  else port.onmessage = help;
};
