import type { optionsJsonSchema } from '@inferloom/core/config/json-schema';

export type Schema = ReturnType<typeof optionsJsonSchema>;

export const code = (text: string): string => `\`${text}\``;

function spellRange({ type, minimum, maximum, exclusiveMinimum }: Schema): string {
  // Zod bounds every integer by what a float holds exactly.
  const isReal = (bound: unknown): boolean => typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  if (isReal(minimum) && isReal(maximum)) return `${type === 'integer' ? 'integer ' : ''}${minimum} to ${maximum}`;
  const bounds = [
    isReal(exclusiveMinimum) && `> ${exclusiveMinimum}`,
    isReal(minimum) && `≥ ${minimum}`,
    isReal(maximum) && `≤ ${maximum}`,
  ].filter(Boolean);
  return `${type} ${bounds.join(' and ')}`.trim();
}

function spellType(schema: Schema): string {
  const { type, items, anyOf } = schema;
  if (schema.enum) return schema.enum.map((word) => code(String(word))).join(', ');
  if ('const' in schema) return code(String(schema.const));
  // What matches nothing stands for bytes, which only a config in code can hold.
  if (schema.not) return 'bytes';
  if (anyOf) return [...new Set(anyOf.map(spellType))].join(' or ').replace(/^(.+) or list of \1$/, '$1, or a list');
  if (Array.isArray(type)) return type.join(' or ');
  if (type === 'array') {
    const item = items && !Array.isArray(items) ? spellType(items as Schema) : 'any';
    if (item === 'any') return 'list';
    return item.includes(' ') ? `list of ${item}` : `${item}[]`;
  }
  if (type === 'number' || type === 'integer') return spellRange(schema);
  return type === 'object' ? 'map' : (type ?? 'any');
}

/** The name of each key of an object's schema, and a list item that describes it. */
export function describeKeys({ properties = {}, required = [] }: Schema): { name: string; item: string }[] {
  return Object.entries(properties as Record<string, Schema>).map(([name, key]) => {
    const description = key.description ?? '';
    const isSpeltOut = key.enum?.every((word) => description.includes(code(String(word))));
    const facts = [
      !isSpeltOut && spellType(key),
      required.includes(name) ? 'required' : 'default' in key && `default ${code(JSON.stringify(key.default))}`,
    ].filter(Boolean);
    return { name, item: `- ${code(name)}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}: ${description}` };
  });
}
