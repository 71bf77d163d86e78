import type { AnyStep, Fields, Kind } from '@inferloom/core';
import { optionsJsonSchema } from '@inferloom/core/config/json-schema';
import { builtInPacks } from '@inferloom/packs/index';
import { allStepsOf } from '@inferloom/runtime/service/steps';
import { code, keyTable, table } from './tables.ts';

const INTRODUCTION = `# Steps

<!-- Written by "npm run docs" from the steps' own definitions. Change those, not this file. -->

A config names a step after \`use\`, gives its options under \`with\` and connects its inputs under \`in\`: see [config.md](../guides/config.md). A name that ends in \`?\` is optional, and \`*\` stands for any name. To add a step, see [own-steps.md](../guides/own-steps.md).`;

/** Records that many steps pass on. */
const RECORDS: Record<string, string> = {
  box: '{ x: number, y: number, width: number, height: number }',
  point: '{ x: number, y: number }',
  placement:
    '{ x: number, y: number, scaleX: number, scaleY: number, width: number, height: number, imageWidth: number, imageHeight: number }',
};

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

function describeStep(step: AnyStep): string[] {
  const ports = `- In: ${spellPorts(step.inputs)}\n- Out: ${spellPorts(step.outputs)}`;
  return [`## ${step.name}`, step.description ?? '', ports, ...keyTable('Option', optionsJsonSchema(step))];
}

const builtInSteps = await allStepsOf(builtInPacks().filter(({ isInternal }) => !isInternal));
const index = builtInSteps.map(({ name, description = '' }) => [
  `[${code(name)}](#${name.replaceAll('.', '').toLowerCase()})`,
  description.split(/(?<=\.) /)[0] as string,
]);
const records = Object.entries(RECORDS).map(([name, record]) => `- A ${code(name)} is ${code(record)}.`);
const parts = [INTRODUCTION, records.join('\n'), table(['Step', 'Does'], index), ...builtInSteps.flatMap(describeStep)];
export const STEP_REFERENCE = `${parts.join('\n\n')}\n`;
