import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import { loadAndCompile, loadLiteRt, Tensor } from '@litertjs/core';
import { vi } from 'vitest';
import { ROOT } from '../../support/paths';
import { withFixedShapes } from './fixed-shapes';

const SCRIPT = join(ROOT, 'test/node_modules/@litertjs/core/wasm/litert_wasm_compat_internal.js');

/** LiteRT.js loads its script as a browser's worker does, but the script itself runs in Node. */
async function load() {
  const script = compileFunction(`${readFileSync(SCRIPT)};return ModuleFactory`, [
    'require',
    '__dirname',
    '__filename',
  ]);
  const ModuleFactory = script(createRequire(SCRIPT), dirname(SCRIPT), SCRIPT);
  const Module = { print() {}, printErr() {} };
  const globals = { self: { ModuleFactory, Module }, importScripts() {}, navigator: {} };
  const lacking = Object.entries(globals).filter(([name]) => !(name in globalThis));
  Object.assign(globalThis, Object.fromEntries(lacking));
  // It warns that there is no WebGPU.
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  await loadLiteRt(SCRIPT).finally(() => warn.mockRestore());
  for (const [name] of lacking) delete globalThis[name];
}

let loaded: Promise<void> | undefined;

/** Runs a model of one input, and gives its outputs in order. */
export async function runLiteRt(bytes, { data, shape }) {
  loaded ??= load();
  await loaded;
  const model = await loadAndCompile(withFixedShapes(bytes), { accelerator: 'wasm' });
  const outputs = await model.run([new Tensor(data, shape)]);
  const results = outputs.map((each) => ({
    type: each.type.dtype,
    shape: [...each.type.layout.dimensions],
    data: each.toTypedArray().slice(),
  }));
  model.delete();
  return results;
}
