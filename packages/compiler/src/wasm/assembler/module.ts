import { type Code, type Local, local, unsigned } from './code';

const [I32, V128] = [0x7f, 0x7b];

export const PAGE_BYTES = 65_536;
/** 2 GB, so that an address is never negative. */
export const MAX_PAGES = 32_768;

export interface Locals {
  int(): Local;
  vector(): Local;
}

/** Every function takes two addresses and gives nothing. */
export type Functions = Record<number, (first: number, second: number) => void>;
const PARAMETERS = [I32, I32];

/** Flattens code. It runs for every byte of every kernel before the JIT has warmed up, so it is kept bare. */
function bytesOf(code: readonly Code[]): Uint8Array<ArrayBuffer> {
  const end = write(code, 0);
  if (end <= pad.length) return pad.slice(0, end);
  pad = new Uint8Array(end);
  return bytesOf(code);
}

let pad = new Uint8Array(PAGE_BYTES);

function write(code: readonly Code[], start: number): number {
  let at = start;
  for (let index = 0; index < code.length; index++) {
    const part = code[index] as Code;
    if (typeof part === 'number') pad[at++] = part;
    else at = write(part, at);
  }
  return at;
}

const list = (items: readonly Code[]): Code[] => [unsigned(items.length), items];
const text = (name: string): Code[] => list([...name].map((character) => character.charCodeAt(0)));

export function assembleFunction(writeBody: (locals: Locals) => Code): Uint8Array {
  const types: number[] = [];
  const declare = (type: number) => (): Local => local(PARAMETERS.length + types.push(type) - 1);
  const body = writeBody({ int: declare(I32), vector: declare(V128) });
  return bytesOf([list(types.map((type) => [1, type])), body, 0x0b]);
}

/** A module that imports `env.memory` and exports each function under its index. */
export function assembleModule(functions: Uint8Array[], shared: boolean): Uint8Array<ArrayBuffer> {
  const section = (id: number, items: readonly Code[]): Code[] => [id, list([...bytesOf(list(items))])];
  const types = functions.map(() => 0);
  const names = functions.map((_, index) => [text(String(index)), 0, unsigned(index)]);
  const lengthOf = (parts: Uint8Array[]): number => parts.reduce((total, { length }) => total + length, 0);
  const bodies = [
    bytesOf([unsigned(functions.length)]),
    ...functions.flatMap((code) => [bytesOf([unsigned(code.length)]), code]),
  ];
  const head = bytesOf([
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    section(1, [[0x60, list(PARAMETERS), 0]]),
    section(2, [[text('env'), text('memory'), 2, shared ? 3 : 1, 0, unsigned(MAX_PAGES)]]),
    section(3, types),
    section(7, names),
    [10, unsigned(lengthOf(bodies))],
  ]);
  const module = new Uint8Array(head.length + lengthOf(bodies));
  let at = 0;
  for (const part of [head, ...bodies]) {
    module.set(part, at);
    at += part.length;
  }
  return module;
}

export function createMemory(bytes: number, shared: boolean): WebAssembly.Memory {
  return new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES), maximum: MAX_PAGES, shared });
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Functions {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Functions;
}
