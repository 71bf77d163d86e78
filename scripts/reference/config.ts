import { configJsonSchema } from '@inferloom/core/config/json-schema';
import { describeKeys, type Schema } from './keys.ts';

const root = configJsonSchema([]);

/** Follows a reference, and keeps the description that stands beside it. */
function resolved(schema: Schema): Schema {
  const pointer = schema.$ref ?? schema.allOf?.[0]?.$ref;
  const definitions = root.definitions as Record<string, Schema>;
  return pointer ? { ...definitions[pointer.split('/').at(-1) as string], description: schema.description } : schema;
}

const keyOf = ({ properties }: Schema, name: string): Schema => resolved(properties?.[name] as Schema);
const entryOf = ({ additionalProperties }: Schema): Schema => resolved(additionalProperties as Schema);
const longFormOf = ({ anyOf }: Schema): Schema => anyOf?.find(({ properties }) => properties) as Schema;

function section(title: string, introduction: string, schema: Schema): string[] {
  const keys = Object.keys(schema.properties ?? {}).map((name) => [name, keyOf(schema, name)]);
  const described = describeKeys({ ...schema, properties: Object.fromEntries(keys) });
  return [`## ${title}`, introduction, described.map(({ item }) => item).join('\n')];
}

const model = longFormOf(entryOf(keyOf(root, 'models')));
const step = entryOf(keyOf(root, 'steps'));

const parts = [
  '# Config keys',
  '<!-- Written by "npm run docs" from the schema. Change that, not this file. -->',
  ...section('A config', '[config.md](../guides/config.md) explains how these work together.', root),
  ...section('A model', 'An entry of `models` is a [source](../guides/models.md#sources), or has these keys.', model),
  ...section("A model's `graph`", 'For [TensorFlow](formats/tensorflow.md) models.', keyOf(model, 'graph')),
  ...section('A step or a group', 'An entry of `steps`. Each step has [options of its own](steps.md).', step),
  ...section('A condition', '`when` is a reference, or has these keys.', longFormOf(keyOf(step, 'when'))),
];

export const CONFIG_REFERENCE = `${parts.join('\n\n')}\n`;
