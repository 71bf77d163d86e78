// onnxruntime-web has only a threaded build, which asks for shared memory even to run on one thread. Atomic
// instructions work on plain memory too, so where sharing is refused the same build is started on that.
// This can go when there is a build without threads.
import { fetchBinary } from '../binary';
import type { OnnxRuntime } from './engine';

/** How the binary imports its memory: the kind, the flags, 256 pages at least and 65,536 at most. */
const SHARED_MEMORY_IMPORT = [2, 3, 0x80, 2, 0x80, 0x80, 4];
const HAS_MAXIMUM = 1;

/** `start` must open the runtime's first session, since that is when its script makes the memory. */
export async function startUnshared(ort: OnnxRuntime, wasm: URL, start: () => Promise<void>): Promise<void> {
  const binary = await fetchBinary(wasm.href);
  const at = binary.findIndex((_, from) => SHARED_MEMORY_IMPORT.every((byte, i) => binary[from + i] === byte));
  binary[at + 1] = HAS_MAXIMUM;
  ort.env.wasm.wasmBinary = binary;

  const { Memory } = WebAssembly;
  const { waitAsync } = Atomics as { waitAsync?: unknown };
  const construct = (_: unknown, [limits]: object[]) => new Memory({ initial: 0, ...limits, shared: false });
  Object.assign(WebAssembly, { Memory: new Proxy(Memory, { construct }) });
  // It throws on plain memory, and the script does without it in browsers that lack it.
  Object.assign(Atomics, { waitAsync: undefined });
  try {
    await start();
  } finally {
    Object.assign(WebAssembly, { Memory });
    Object.assign(Atomics, { waitAsync });
    ort.env.wasm.wasmBinary = undefined;
  }
}
