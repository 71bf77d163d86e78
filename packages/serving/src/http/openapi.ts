// Builders for the entries of the OpenAPI document.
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
