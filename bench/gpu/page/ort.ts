import type * as Ort from 'onnxruntime-web';
import { inArchive } from '../archive';
import type { Provider } from '../work';

/** The build of onnxruntime-web that the package ships: the very module that its engine imports. */
export async function importOrt(provider: Provider): Promise<typeof Ort> {
  const asset = (ending: string): string => inArchive(`dist/assets/ort-${provider}${ending}`).href;
  const ort: typeof Ort = await import(asset('.js'));
  ort.env.wasm.wasmPaths = { mjs: asset('-glue.js'), wasm: asset('.wasm') };
  return ort;
}
