import { failure, type ReadOptions, suggest } from '@inferloom/core';

/** `null` is any length. */
export type Shape = (number | null)[];

interface Input {
  name: string;
  aliases?: string[];
  shape?: Shape;
}

/** Each input's shape under the `shapes` setting. `*` is every input, and a short list sets the leading dimensions. */
export function reshaped(inputs: Input[], shapes: ReadOptions['shapes'] = {}): (Shape | undefined)[] {
  const namesOf = ({ name, aliases = [] }: Input): string[] => [name, ...aliases];
  const known = inputs.flatMap(namesOf);
  const stray = Object.keys(shapes).find((name) => name !== '*' && !known.includes(name));
  if (stray !== undefined)
    throw failure('invalid-config', `"shapes" names "${stray}", which is no input.`, suggest(stray, known, 'inputs'));

  return inputs.map((input) => {
    const key = [...namesOf(input), '*'].find((name) => Object.hasOwn(shapes, name));
    const [own, given] = [input.shape, key === undefined ? undefined : shapes[key]];
    // A scalar has no batch to set.
    if (!given || (key === '*' && own?.length === 0)) return own;
    if (own && given.length > own.length) {
      const reason = `"shapes" gives ${given.length} dimensions for "${input.name}", which has ${own.length}.`;
      throw failure('invalid-config', reason, `Give at most ${own.length}.`);
    }
    return [...given, ...(own?.slice(given.length) ?? [])];
  });
}
