import * as z from 'zod/mini';
import { quoted, suggest } from '../suggest';

/** An object that refuses unknown keys. The second line of its message is the remedy. */
export function options<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const remedies = new Set(issue.keys.map((key) => suggest(key, Object.keys(shape), 'keys')));
      return `Unknown ${issue.keys.length > 1 ? 'keys' : 'key'} ${quoted(issue.keys)}.\n${[...remedies].join(' ')}`;
    },
  });
}

/** One of some words, in any letter case. */
export function choice<const Word extends string>(...words: Word[]): z.ZodMiniType<Word, Word> {
  const canonical = (typed: unknown): unknown =>
    words.find((word) => typeof typed === 'string' && word.toLowerCase() === typed.toLowerCase()) ?? typed;
  return z.pipe(z.transform(canonical), z.enum(words)) as z.ZodMiniType<Word, Word>;
}

/** Editors and the step reference show this text. */
export function described<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

export function optional<Schema extends z.ZodMiniType>(description: string, schema: Schema): z.ZodMiniOptional<Schema> {
  return described(description, z.optional(schema));
}

export function withDefault<Schema extends z.ZodMiniType>(
  description: string,
  schema: Schema,
  value: z.util.NoUndefined<z.output<Schema>>,
): z.ZodMiniDefault<Schema> {
  return described(description, z._default(schema, value));
}

export const fraction = z.number().check(z.gte(0), z.lte(1));
export const count = z.int().check(z.gte(1));
