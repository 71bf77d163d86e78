import type { optionsJsonSchema } from '@inferloom/core/config/json-schema';

export type Schema = ReturnType<typeof optionsJsonSchema>;

export const code = (text: string): string => `\`${text}\``;

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

function spellType(schema: Schema): string {
  const { type, items, anyOf, minimum, maximum, exclusiveMinimum } = schema;
  if (schema.enum) return schema.enum.map((word) => code(String(word))).join(', ');
  if ('const' in schema) return code(String(schema.const));
  // What matches nothing stands for bytes, which only a config in code can hold.
  if (schema.not) return 'bytes';
  if (anyOf) return [...new Set(anyOf.map(spellType))].join(' or ');
  if (Array.isArray(type)) return type.join(' or ');
  if (type === 'array') return items && !Array.isArray(items) ? `list of ${spellType(items as Schema)}` : 'list';
  // Zod bounds every integer by what a float holds exactly.
  const isReal = (bound: unknown): boolean => typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  const bounds = [
    isReal(exclusiveMinimum) && `> ${exclusiveMinimum}`,
    isReal(minimum) && `≥ ${minimum}`,
    isReal(maximum) && `≤ ${maximum}`,
  ].filter(Boolean);
  return `${type === 'object' ? 'map' : (type ?? 'any')} ${bounds.join(' and ')}`.trim();
}

/** A row for each key of an object's schema. No table if it has none. */
export function keyTable(heading: string, { properties = {}, required = [] }: Schema): string[] {
  const rows = Object.entries(properties as Record<string, Schema>).map(([name, key]) => [
    code(name),
    spellType(key),
    required.includes(name) ? 'required' : 'default' in key ? code(JSON.stringify(key.default)) : '',
    key.description ?? '',
  ]);
  return rows.length > 0 ? [table([heading, 'Type', 'Default', 'Meaning'], rows)] : [];
}
