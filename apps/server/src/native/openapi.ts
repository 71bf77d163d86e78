import type { ServedPipeline, ServerContext } from '@inferloom/serving';
import { bodySchemas, inJson, operation, SCHEMAS, type Schema } from '@inferloom/serving/http/openapi';
import { version } from '../../../../package.json';

function runOf({ name, description: { inputs, outputs } }: ServedPipeline): Schema {
  const { request, response } = bodySchemas(inputs, outputs);
  const deadline = { name: 'X-Timeout-Ms', in: 'header', schema: { type: 'integer', minimum: 1 } };
  const requestBody = { required: true, content: request };
  return operation(`run_${name}`, `Runs ${name}.`, response, { parameters: [deadline], requestBody });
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
  const bearer = { type: 'http', scheme: 'bearer' };
  return {
    openapi: '3.1.0',
    info: { title: 'inferloom', version },
    // Relative to this document, wherever the app is mounted.
    servers: [{ url: '.' }],
    security: needsToken ? [{ token: [] }] : [],
    paths,
    components: { schemas, securitySchemes: { token: bearer, adminToken: bearer } },
  };
}
