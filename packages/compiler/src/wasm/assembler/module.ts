import { MAX_PAGES, PAGE_BYTES } from '../memory';
import { type Code, type Local, local, times, unsigned } from './code';
import { MODULE_HEADER } from './header';

const [I32, F32, V128] = [0x7f, 0x7d, 0x7b];

export interface Locals {
  int(): Local;
  float(): Local;
  vector(): Local;
}

export interface ModuleType {
  /** How many i32s each function takes, and returns. */
  parameters?: number;
  results?: number;
  isShared?: boolean;
}

/** Flattens code. It runs for every byte of every kernel before the JIT has warmed up, so it is kept simple. */
function bytesOf(code: readonly Code[]): Uint8Array<ArrayBuffer> {
  const end = write(code, 0);
  if (end <= scratch.length) return scratch.slice(0, end);
  scratch = new Uint8Array(end);
  return bytesOf(code);
}

let scratch = new Uint8Array(PAGE_BYTES);

function write(code: readonly Code[], start: number): number {
  let at = start;
  for (let index = 0; index < code.length; index++) {
    const part = code[index] as Code;
    if (typeof part === 'number') scratch[at++] = part;
    else at = write(part, at);
  }
  return at;
}

const list = (items: readonly Code[]): Code[] => [unsigned(items.length), items];
const text = (name: string): Code[] => list([...name].map((character) => character.charCodeAt(0)));

export function assembleFunction(writeBody: (locals: Locals) => Code, parameters = 2): Uint8Array {
  const types: number[] = [];
  const declare = (type: number) => (): Local => local(parameters + types.push(type) - 1);
  const body = writeBody({ int: declare(I32), float: declare(F32), vector: declare(V128) });
  return bytesOf([list(types.map((type) => [1, type])), body, 0x0b]);
}

/** A module that imports `env.memory` and exports each function under its index. */
export function assembleModule(
  functions: Uint8Array[],
  { parameters = 2, results = 0, isShared }: ModuleType = {},
): Uint8Array<ArrayBuffer> {
  const section = (id: number, items: readonly Code[]): Code[] => [id, list([...bytesOf(list(items))])];
  const types = functions.map(() => 0);
  const names = functions.map((_, index) => [text(String(index)), 0, unsigned(index)]);
  const lengthOf = (parts: Uint8Array[]): number => parts.reduce((total, { length }) => total + length, 0);
  const bodies = [
    bytesOf([unsigned(functions.length)]),
    ...functions.flatMap((code) => [bytesOf([unsigned(code.length)]), code]),
  ];
  const head = bytesOf([
    MODULE_HEADER,
    section(1, [[0x60, [parameters, results].map((count) => list(times(count, () => I32)))]]),
    section(2, [[text('env'), text('memory'), 2, isShared ? 3 : 1, 0, unsigned(MAX_PAGES)]]),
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
