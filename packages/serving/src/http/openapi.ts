// Builders for the entries of the OpenAPI document.
import { ARRAY_OF, type BaseKind, type Fields, fieldsOf, isRecord, itemKind, type Kind } from '@inferloom/core';
import { WIRE_TYPE } from '@inferloom/core/values/wire';

export type Schema = Record<string, unknown>;

export const [TEXT, NUMBER, WHOLE] = [{ type: 'string' }, { type: 'number' }, { type: 'integer', minimum: 0 }];
export const list = (items: Schema): Schema => ({ type: 'array', items });
export const record = (properties: Record<string, Schema>, required = Object.keys(properties)): Schema => ({
  type: 'object',
  properties,
  required,
});
export const orNull = (schema: Schema): Schema => ({ anyOf: [schema, { type: 'null' }] });
export const named = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
export const inJson = (schema: Schema): Schema => ({ 'application/json': { schema } });

/** `content` is that of a successful response. */
export function operation(operationId: string, summary: string, content: Schema, more?: Schema): Schema {
  const description = 'A refusal. With 429 and 503, Retry-After says when to try again.';
  const error = { description, content: inJson(named('Error')) };
  return { operationId, summary, ...more, responses: { 200: { description: 'Success.', content }, default: error } };
}

const FILE = { type: 'string', format: 'binary' };

export const SCHEMAS = {
  Tensor: record({ type: { enum: Object.keys(ARRAY_OF) }, shape: list(WHOLE), data: list({}) }, ['shape', 'data']),
  Error: record({ error: record({ code: TEXT, message: TEXT, reason: TEXT, remedy: TEXT }) }),
};

const GIVEN: Record<BaseKind, Schema> = {
  image: { type: 'string', contentEncoding: 'base64', description: 'A JPEG, PNG, WebP, GIF, TIFF or AVIF file.' },
  tensor: { anyOf: [named('Tensor'), list({})] },
  vector: list(NUMBER),
  number: NUMBER,
  string: TEXT,
  boolean: { type: 'boolean' },
  json: {},
};

const RETURNED: typeof GIVEN = {
  ...GIVEN,
  image: record({ width: WHOLE, height: WHOLE, data: list(WHOLE) }),
  tensor: named('Tensor'),
  vector: list(orNull(NUMBER)),
};

/** A step that was skipped gives null, so any field of the outputs may be. */
function schemaOf(kind: Kind, bases: typeof GIVEN): Schema {
  const item = itemKind(kind);
  if (item) return list(schemaOf(item, bases));
  if (!isRecord(kind)) return bases[kind as BaseKind];
  const fields = fieldsOf(kind);
  const wrap = (schema: Schema): Schema => (bases === RETURNED ? orNull(schema) : schema);
  const required = fields.filter(({ optional }) => !optional).map(({ name }) => name);
  return record(Object.fromEntries(fields.map((field) => [field.name, wrap(schemaOf(field.kind, bases))])), required);
}

/** The forms of a run's request and response, by media type. */
export function bodySchemas(inputs: Fields, outputs: Fields): { request: Schema; response: Schema } {
  const images = fieldsOf(inputs).filter(({ kind }) => (itemKind(kind) ?? kind) === 'image');
  const binary = { [WIRE_TYPE]: { schema: FILE } };
  const request = {
    ...(images.length === 1 && { 'image/*': { schema: FILE } }),
    ...inJson(schemaOf(inputs, GIVEN)),
    'multipart/form-data': { schema: schemaOf(inputs, { ...GIVEN, image: FILE }) },
    ...binary,
  };
  return { request, response: { ...inJson(record({ outputs: schemaOf(outputs, RETURNED), ms: NUMBER })), ...binary } };
}
