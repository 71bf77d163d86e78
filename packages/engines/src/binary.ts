import { failure, reasonOf } from '@inferloom/core';

const REMEDY = "Deploy the .wasm files of the package's dist/assets with the app, and serve them as they are.";

/** Fetches an engine's `.wasm` file, and throws if the server sends something else. */
export async function fetchBinary(address: string): Promise<Uint8Array> {
  const refuse = (what: string, cause?: unknown): never => {
    throw failure('backend-unavailable', `${address} ${what}`, REMEDY, cause);
  };
  const unreached = (thrown: unknown): never => refuse(`could not be fetched: ${reasonOf(thrown)}`, thrown);
  const response = await fetch(address).catch(unreached);
  if (!response.ok) refuse(`answered ${response.status}.`);
  const bytes = new Uint8Array(await response.arrayBuffer().catch(unreached));
  if (WebAssembly.validate(bytes)) return bytes;
  return refuse(
    /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 256)))
      ? 'gave an HTML page, not WebAssembly. Servers often answer for a missing file with their index page.'
      : `gave ${bytes.length} bytes that are not WebAssembly that runs here. It is damaged, or the browser has no SIMD.`,
  );
}

/**
 * For an engine that did not start. Engines fetch their own binary, so that it compiles as it arrives, and do not say
 * what came instead. This throws the file's fault if it has one, and otherwise what the engine threw.
 */
export async function diagnoseBinary(address: string, thrown: unknown): Promise<never> {
  if (/^https?:/.test(address)) await fetchBinary(address);
  throw thrown;
}
