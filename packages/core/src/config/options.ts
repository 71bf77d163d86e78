import * as z from 'zod/mini';

/** Starts the message about an unknown key. The known ones follow as JSON, since an issue has no other room for them. */
export const KNOWN_KEYS = 'Unknown key. The keys are ';

/** An object that refuses unknown keys. */
export function options<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code }) => (code === 'unrecognized_keys' ? KNOWN_KEYS + JSON.stringify(Object.keys(shape)) : undefined),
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
