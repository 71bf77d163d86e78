import * as z from 'zod/mini';
import type { AnyStep } from '../step';
import { fieldsOf } from '../values/kinds';
import { configSchema, nodeSchema } from './schema';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function optionsJsonSchema(step: AnyStep): JsonSchema {
  const { $schema: _, ...schema } = z.toJSONSchema((step.options ?? z.strictObject({})) as z.ZodMiniType, {
    io: 'input',
    target: 'draft-7',
  });
  return schema;
}

function ruleFor(step: AnyStep): JsonSchema {
  const options = optionsJsonSchema(step);
  const inputs = fieldsOf(step.inputs);
  const wires: JsonSchema = {
    type: 'object',
    properties: Object.fromEntries(inputs.map(({ name }) => [name, { type: 'string' }])),
    required: inputs.filter(({ optional }) => !optional).map(({ name }) => name),
    additionalProperties: '*' in step.inputs,
  };
  const required = [...(options.required?.length ? ['with'] : []), ...(wires.required?.length ? ['in'] : [])];
  // A bare "with:" is null in YAML.
  const written = required.includes('with') ? options : { anyOf: [options, { type: 'null' as const }] };
  return {
    if: { properties: { use: { const: step.name } }, required: ['use'] },
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
    then: { properties: { with: written, in: wires }, required },
  };
}

/** The config schema for editors, with the options and inputs of the given Zod-checked steps. */
export function configJsonSchema(steps: readonly AnyStep[]): JsonSchema {
  const rules = steps.map(ruleFor);
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      // Bytes cannot be written in a file, so they match nothing.
      if (zodSchema._zod.def.type === 'custom') jsonSchema.not = {};
      if (zodSchema !== (nodeSchema as unknown) || !jsonSchema.properties) return;
      Object.assign(jsonSchema.properties.use ?? {}, { examples: steps.map(({ name }) => name) });
      jsonSchema.allOf = rules;
    },
  });
  return { title: 'inferloom pipeline', ...schema };
}
