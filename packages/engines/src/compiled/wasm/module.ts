import { type Code, type Local, local, relaxedMultiplyAdd, times, unsigned, v128 } from './code';

const [I32, V128] = [0x7f, 0x7b];

export const PAGE_BYTES = 65_536;
/** 2 GB, so that an address is never negative. */
export const MAX_PAGES = 32_768;

export interface Locals {
  int(): Local;
  vector(): Local;
}

function flatten(code: Code, bytes: number[] = []): number[] {
  if (typeof code === 'number') bytes.push(code);
  else for (const part of code) flatten(part, bytes);
  return bytes;
}

const list = (items: readonly Code[]): Code[] => [unsigned(items.length), items];
const sized = (code: Code): number[] => flatten(list(flatten(code)));
const text = (name: string): Code[] => list([...name].map((character) => character.charCodeAt(0)));

/** The body of a function that takes this many i32 parameters and gives nothing. */
export function assembleFunction(parameters: number, write: (locals: Locals) => Code): number[] {
  const types: number[] = [];
  const declare = (type: number) => (): Local => local(parameters + types.push(type) - 1);
  const body = write({ int: declare(I32), vector: declare(V128) });
  return sized([list(types.map((type) => [1, type])), body, 0x0b]);
}

/** A module that imports `env.memory` and exports each function under its index. */
export function assembleModule(functions: number[][], parameters: number, shared: boolean): Uint8Array<ArrayBuffer> {
  const section = (id: number, items: readonly Code[]): Code[] => [id, sized(list(items))];
  return Uint8Array.from(
    flatten([
      [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(1, [[0x60, list(times(parameters, () => I32)), 0]]),
      section(2, [[text('env'), text('memory'), 2, shared ? 3 : 1, 0, unsigned(MAX_PAGES)]]),
      section(
        3,
        functions.map(() => 0),
      ),
      section(
        7,
        functions.map((_, index) => [text(String(index)), 0, unsigned(index)]),
      ),
      section(10, functions),
    ]),
  );
}

/** Whether this runtime takes the code that `write` makes. */
function supports(write: () => Code): boolean {
  const DROP = 0x1a;
  return WebAssembly.validate(assembleModule([assembleFunction(0, () => [write(), DROP])], 0, false));
}

export function hasRelaxedSimd(): boolean {
  return supports(() => relaxedMultiplyAdd(v128.all(0), v128.all(0), v128.all(0)));
}
