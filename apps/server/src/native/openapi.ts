import { type BaseKind, fieldsOf, isRecord, itemKind, type Kind } from '@inferloom/core';
import { ARRAY_OF } from '@inferloom/core/values/tensor';
import { WIRE_TYPE } from '@inferloom/core/values/wire';
import { version } from '../../../../package.json';
import type { Desk } from '@inferloom/serving/server-context';
import type { Served } from '@inferloom/serving/pipeline';
import { isPictures } from './inputs';

type Schema = Record<string, unknown>;

const list = (items: Schema): Schema => ({ type: 'array', items });
const record = (properties: Record<string, Schema>, required = Object.keys(properties)): Schema => ({
  type: 'object',
  properties,
  required,
});
const orNull = (schema: Schema): Schema => ({ anyOf: [schema, { type: 'null' }] });
const named = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
const inJson = (schema: Schema): Schema => ({ 'application/json': { schema } });
const [TEXT, NUMBER, WHOLE] = [{ type: 'string' }, { type: 'number' }, { type: 'integer', minimum: 0 }];
const FILE = { type: 'string', format: 'binary' };

const SCHEMAS = {
  Tensor: record({ type: { enum: Object.keys(ARRAY_OF) }, shape: list(WHOLE), data: list({}) }, ['shape', 'data']),
  Match: record({ name: TEXT, similarity: NUMBER }),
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
  const properties = fields.map(({ name, kind: field }) => [
    name,
    bases === RETURNED ? orNull(schemaOf(field, bases)) : schemaOf(field, bases),
  ]);
  return record(
    Object.fromEntries(properties),
    fields.flatMap(({ name, optional }) => (optional ? [] : [name])),
  );
}

function operation(operationId: string, summary: string, content: Schema, more?: Schema): Schema {
  const refused = {
    description: 'A refusal. With 429 and 503, Retry-After says when to try again.',
    content: inJson(named('Error')),
  };
  return { operationId, summary, ...more, responses: { 200: { description: 'Success.', content }, default: refused } };
}

function runOf({ name, description: { inputs, outputs } }: Served): Schema {
  const pictures = fieldsOf(inputs).filter(({ kind }) => isPictures(kind));
  const content = {
    ...(pictures.length === 1 && { 'image/*': { schema: FILE } }),
    ...inJson(schemaOf(inputs, GIVEN)),
    'multipart/form-data': { schema: schemaOf(inputs, { ...GIVEN, image: FILE }) },
    [WIRE_TYPE]: { schema: FILE },
  };
  const result = {
    ...inJson(record({ outputs: schemaOf(outputs, RETURNED), ms: NUMBER })),
    [WIRE_TYPE]: { schema: FILE },
  };
  const deadline = { name: 'X-Timeout-Ms', in: 'header', schema: { type: 'integer', minimum: 1 } };
  return operation(`run_${name}`, `Runs ${name}.`, result, {
    parameters: [deadline],
    requestBody: { required: true, content },
  });
}

/** The native API of the pipelines that are being served, in OpenAPI 3.1. */
export function openApiOf({ registry, gallery, needsToken }: Desk): Schema {
  const anything = inJson({ type: 'object' });
  const latest = registry.list().filter((served) => registry.find(served.name) === served);
  const paths = latest.flatMap((served) => {
    const { name, deployment } = served;
    const path = `/pipelines/${encodeURIComponent(name)}`;
    return [
      [
        path,
        { get: operation(`describe_${name}`, `Describes ${name}: its inputs, outputs, models and backend.`, anything) },
      ],
      ...(deployment.offloadOnly ? [] : [[`${path}/run`, { post: runOf(served) }]]),
      ...(deployment.share
        ? [[`${path}/config.json`, { get: operation(`config_${name}`, 'The config, for a page.', anything) }]]
        : []),
    ];
  });
  const picture = { type: ['number', 'string'], description: 'Among faces with the same one, a person is named once.' };
  const face = { embedding: list(NUMBER), space: TEXT, quality: record({ flags: list(TEXT) }), picture };
  const faces = record({ faces: list(record(face, ['embedding', 'space'])) });
  const identify = operation(
    'identify',
    'Names faces from the gallery.',
    inJson(record({ matches: list(orNull(named('Match'))) })),
    {
      requestBody: { required: true, content: inJson(faces) },
    },
  );
  return {
    openapi: '3.1.0',
    info: { title: 'inferloom', version },
    // Relative to this document, wherever the app is mounted.
    servers: [{ url: '.' }],
    security: needsToken ? [{ token: [] }] : [],
    paths: {
      '/pipelines': { get: operation('list', 'Lists the pipelines, and the limits.', anything) },
      ...Object.fromEntries(paths),
      ...(gallery && { '/gallery/identify': { post: identify } }),
    },
    components: { schemas: SCHEMAS, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}
