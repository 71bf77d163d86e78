// Writes docs/steps.md from the built-in steps: `npm run docs`. With --check it only says whether that file is current.
import { readFile, writeFile } from 'node:fs/promises';
import type { AnyStep, Fields, Kind } from '@inferloom/core';
import { optionsJsonSchema } from '@inferloom/core/config/json-schema';
import { allBuiltInSteps } from '@inferloom/runtime/service/steps';

type Schema = ReturnType<typeof optionsJsonSchema>;

const PAGE = new URL('../docs/steps.md', import.meta.url);

const INTRODUCTION = `# Steps

<!-- Written by "npm run docs" from the steps' own definitions. Change those, not this file. -->

A config names a step after \`use\`, gives its options under \`with\` and connects its inputs under \`in\`: see [config.md](config.md). A name that ends in \`?\` is optional, and \`*\` stands for any name. To add a step, see [own-steps.md](own-steps.md).`;

/** Records that many steps pass on. */
const RECORDS: Record<string, string> = {
  box: '{ x: number, y: number, width: number, height: number }',
  point: '{ x: number, y: number }',
  placement:
    '{ x: number, y: number, scaleX: number, scaleY: number, width: number, height: number, imageWidth: number, imageHeight: number }',
};

const code = (text: string): string => `\`${text}\``;

function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

function spellKind(kind: Kind): string {
  if (typeof kind === 'string') return kind;
  if (Array.isArray(kind)) return `${spellKind(kind[0])}[]`;
  const record = `{ ${Object.entries(kind)
    .map(([name, member]) => `${name}: ${spellKind(member)}`)
    .join(', ')} }`;
  return Object.keys(RECORDS).find((name) => RECORDS[name] === record) ?? record;
}

function spellPorts(ports: Fields): string {
  const spelt = Object.entries(ports).map(([name, kind]) => code(`${name}: ${spellKind(kind)}`));
  return spelt.join(', ') || 'none';
}

function spellType(schema: Schema): string {
  const { type, items, anyOf, minimum, maximum, exclusiveMinimum } = schema;
  if (schema.enum) return schema.enum.map((word) => code(String(word))).join(', ');
  if ('const' in schema) return code(String(schema.const));
  if (anyOf) return anyOf.map(spellType).join(' or ');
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

function describeOptions(step: AnyStep): string[] {
  const { properties = {}, required = [] } = optionsJsonSchema(step);
  const rows = Object.entries(properties as Record<string, Schema>).map(([name, option]) => [
    code(name),
    spellType(option),
    required.includes(name) ? 'required' : 'default' in option ? code(JSON.stringify(option.default)) : '',
    option.description ?? '',
  ]);
  return rows.length > 0 ? [table(['Option', 'Type', 'Default', 'Meaning'], rows)] : [];
}

function describeStep(step: AnyStep): string[] {
  const ports = `- In: ${spellPorts(step.inputs)}\n- Out: ${spellPorts(step.outputs)}`;
  return [`## ${step.name}`, step.description ?? '', ports, ...describeOptions(step)];
}

const builtInSteps = await allBuiltInSteps();
const index = builtInSteps.map(({ name, description = '' }) => [
  `[${code(name)}](#${name.replaceAll('.', '').toLowerCase()})`,
  description.split(/(?<=\.) /)[0] as string,
]);
const records = Object.entries(RECORDS).map(([name, record]) => `- A ${code(name)} is ${code(record)}.`);
const parts = [INTRODUCTION, records.join('\n'), table(['Step', 'Does'], index), ...builtInSteps.flatMap(describeStep)];
const text = `${parts.join('\n\n')}\n`;

if (!process.argv.includes('--check')) await writeFile(PAGE, text);
else if ((await readFile(PAGE, 'utf8')).replaceAll('\r\n', '\n') !== text) {
  console.error('docs/steps.md is out of date. Run "npm run docs".');
  process.exitCode = 1;
}
