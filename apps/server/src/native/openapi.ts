import { type BaseKind, fieldsOf, isRecord, itemKind, type Kind } from '@inferloom/core';
import { ARRAY_OF } from '@inferloom/core/values/tensor';
import { WIRE_TYPE } from '@inferloom/core/values/wire';
import {
  inJson,
  list,
  NUMBER,
  named,
  operation,
  orNull,
  record,
  type Schema,
  TEXT,
  WHOLE,
} from '@inferloom/serving/http/openapi';
import type { ServedPipeline } from '@inferloom/serving/pipeline';
import type { ServerContext } from '@inferloom/serving/server-context';
import { version } from '../../../../package.json';
import { isImages } from './inputs';

const FILE = { type: 'string', format: 'binary' };

const SCHEMAS = {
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
  const properties = fields.map(({ name, kind: field }) => [
    name,
    bases === RETURNED ? orNull(schemaOf(field, bases)) : schemaOf(field, bases),
  ]);
  return record(
    Object.fromEntries(properties),
    fields.flatMap(({ name, optional }) => (optional ? [] : [name])),
  );
}

function runOf({ name, description: { inputs, outputs } }: ServedPipeline): Schema {
  const images = fieldsOf(inputs).filter(({ kind }) => isImages(kind));
  const content = {
    ...(images.length === 1 && { 'image/*': { schema: FILE } }),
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
export function openApiOf({ registry, plugins, needsToken }: ServerContext): Schema {
  const get = (id: string, summary: string): Schema => ({ get: operation(id, summary, inJson({ type: 'object' })) });
  const paths: Record<string, Schema> = { '/pipelines': get('list', 'Lists the pipelines, and the limits.') };
  const schemas = { ...SCHEMAS };
  for (const pipeline of registry.list().filter((each) => registry.find(each.name) === each)) {
    const { name, deployment } = pipeline;
    const path = `/pipelines/${encodeURIComponent(name)}`;
    paths[path] = get(`describe_${name}`, `Describes ${name}: its inputs, outputs, models and backend.`);
    if (!deployment.offloadOnly) paths[`${path}/run`] = { post: runOf(pipeline) };
    if (deployment.share) paths[`${path}/config.json`] = get(`config_${name}`, 'The config, for a page.');
  }
  for (const added of plugins.map((plugin) => plugin.openApi?.())) {
    Object.assign(paths, added?.paths);
    Object.assign(schemas, added?.schemas);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'inferloom', version },
    // Relative to this document, wherever the app is mounted.
    servers: [{ url: '.' }],
    security: needsToken ? [{ token: [] }] : [],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}
