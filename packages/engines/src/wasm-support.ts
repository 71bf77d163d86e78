import { MODULE_HEADER } from '@inferloom/compiler/wasm/assembler/header';
import { failure } from '@inferloom/core';

/** Asked before an engine starts, since each reports a refusal in its own words. */
export function requireWebAssembly(): void {
  try {
    // WebKit lets any module be compiled, and refuses its instance.
    new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(MODULE_HEADER)));
  } catch (thrown) {
    // Nothing is wrong with the module, so only a policy can refuse it.
    const [reason, remedy] =
      typeof WebAssembly === 'undefined'
        ? ['This browser has WebAssembly turned off.', 'Turn it on, or offload the models to a server.']
        : [
            'The Content Security Policy does not let WebAssembly be compiled.',
            "Add 'wasm-unsafe-eval' to script-src, in the policy that the worker's script is served with.",
          ];
    throw failure('backend-unavailable', reason, remedy, thrown);
  }
}
