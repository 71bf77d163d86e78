import type { AnyStep, Fields, Kind } from '@inferloom/core';
import { optionsJsonSchema } from '@inferloom/core/config/json-schema';
import { builtInPacks } from '@inferloom/packs/index';
import { allStepsOf } from '@inferloom/runtime/service/steps';
import { code, describeKeys } from './keys.ts';

const INTRODUCTION = `# Steps

<!-- Written by "npm run docs" from the steps' own definitions. Change those, not this file. -->

A [config](../guides/config.md) names a step after \`use\`, gives its options under \`with\` and connects its inputs under \`in\`. You can add [your own](../guides/own-steps.md).`;

/** Records that many steps pass on. */
const RECORDS: Record<string, string> = {
  box: '{ x, y, width, height }',
  point: '{ x, y }',
  placement: '{ x, y, scaleX, scaleY, width, height, imageWidth, imageHeight }',
  detection: '{ box, score, class, label: string }',
  face: '{ box, score, landmarks: point[] }',
  quality: '{ flags: string[], size, sharpness, turn }',
};

const NOTATION = `Each step lists its inputs → outputs, with their [kinds](../guides/config.md#kinds). \`?\` marks an optional one, and \`*\` stands for any name. Where no kind is shown, it is the name itself (\`tensor\`, \`box\`) or a number (\`score\`). These records are common:`;

function spellKind(kind: Kind): string {
  if (typeof kind === 'string') return kind;
  if (Array.isArray(kind)) return `${spellKind(kind[0])}[]`;
  const record = `{ ${spellFields(kind as Fields).join(', ')} }`;
  return Object.keys(RECORDS).find((name) => RECORDS[name] === record) ?? record;
}

function spellFields(fields: Fields): string[] {
  return Object.entries(fields).map(([name, kind]) => {
    const spelt = spellKind(kind);
    return spelt === 'number' || spelt === name.replace('?', '') ? name : `${name}: ${spelt}`;
  });
}

const spellPorts = (ports: Fields): string => spellFields(ports).map(code).join(', ') || 'none';
const linkTo = (step: string): string => `[${code(step)}](#${step.replaceAll('.', '').toLowerCase()})`;

const steps = await allStepsOf(builtInPacks().filter(({ isInternal }) => !isInternal));

/** JSON Schema loses the default of an option that is transformed, so each option is asked for its own. */
function optionsOf(step: AnyStep): ReturnType<typeof describeKeys> {
  const schema = optionsJsonSchema(step);
  const { shape = {} } = (step.options ?? {}) as { shape?: Record<string, NonNullable<AnyStep['options']>> };
  for (const [name, key] of Object.entries(schema.properties ?? {})) {
    const { value } = (shape[name]?.['~standard'].validate(undefined) ?? {}) as { value?: unknown };
    if (value !== undefined) Object.assign(key, { default: value });
  }
  return describeKeys(schema);
}

/** An option that an earlier step describes in the same words becomes a link to that step. */
function describeOptions(step: AnyStep): string {
  const items: string[] = [];
  const shared = new Map<string, string[]>();
  for (const { name, item } of optionsOf(step)) {
    const first = steps.find((other) => optionsOf(other).some((option) => option.item === item)) as AnyStep;
    if (first === step || item.includes('required')) items.push(item);
    else shared.set(first.name, [...(shared.get(first.name) ?? []), code(name)]);
  }
  for (const [other, names] of shared) items.push(`- ${names.join(', ')}: as in ${linkTo(other)}.`);
  return items.join('\n');
}

function describeStep(step: AnyStep): string[] {
  const ports = `${spellPorts(step.inputs)} → ${spellPorts(step.outputs)}`;
  return [`## ${step.name}`, ports, step.description ?? '', describeOptions(step)].filter(Boolean);
}

const names = steps.map(({ name }) => name);
const index = [...new Set(names.map((name) => name.split('.')[0]))].map((prefix) => {
  const links = names.filter((name) => name.startsWith(`${prefix}.`)).map(linkTo);
  return `- ${links.join(', ')}`;
});
const records = Object.entries(RECORDS).map(([name, record]) => `- ${code(name)}: ${code(record)}`);
const parts = [INTRODUCTION, index.join('\n'), NOTATION, records.join('\n'), ...steps.flatMap(describeStep)];
export const STEP_REFERENCE = `${parts.join('\n\n')}\n`;
