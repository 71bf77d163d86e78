import { failure, quoted } from '@inferloom/core';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { checkFitsJson, json, respond } from '@inferloom/serving/http/response';
import { NATIVE, routesOf } from '@inferloom/serving/http/route';
import { badRequest, truncated } from '@inferloom/serving/status';
import { type Context, Hono } from 'hono';
import { type FirstGeneration, OUTPUT_FORMATS } from '../../types';
import { type KonduitContext, predict, runningConfig } from '../context';
import { InputReader } from '../input-reader';
import { MULTIPART } from '../media';
import { readDynamic, writeDynamic } from './dynamic';
import { INPUT_FORMATS, readFiles } from './files';
import { PREDICTION_TYPES } from './json-response';
import { type LogTail, logResponse } from './logs';
import { isPythonClient, stepsForPythonClient } from './python-client';
import { isDetection, type ResponseOptions, responseOf } from './response';
import { readRows } from './rows';

const among = <Name extends string>(names: readonly Name[], given = ''): Name | undefined =>
  names.find((name) => name === given.toUpperCase());

function unknown(code: 'not-found' | 'invalid-input', noun: string, given: string, names: readonly string[]): never {
  throw failure(code, `There is no ${noun} "${truncated(given)}".`, `The ${noun}s are ${quoted(names)}.`);
}

/** The path starts with a prediction type, or with an output format, which implies RAW. */
function responseOptionsOf(c: Context, config: FirstGeneration): ResponseOptions {
  const [first, asked] = [c.req.param('prediction') as string, c.req.query('format')];
  const inPath = among(OUTPUT_FORMATS, first);
  const type = inPath
    ? 'RAW'
    : (among(PREDICTION_TYPES, first) ?? unknown('not-found', 'prediction type', first, PREDICTION_TYPES));
  if (isDetection(type) && !config.detects)
    throw badRequest(`${type} needs an object_detection_config, and the config has none.`, 'Ask for RAW.');
  const inQuery = asked && (among(OUTPUT_FORMATS, asked) ?? unknown('invalid-input', 'format', asked, OUTPUT_FORMATS));
  const accept = c.req.header('accept') ?? '';
  return {
    type,
    format: inQuery || (inPath ?? config.outputFormat),
    asParts: isPythonClient(c) || accept.includes('multipart/'),
    asArrowFile: isPythonClient(c) || accept.includes('application/vnd.apache.arrow.file'),
  };
}

/** The routes of Konduit's first generation, but for `/metrics`. */
export function firstRoutes(konduit: KonduitContext<FirstGeneration>, tail: LogTail): Hono {
  const { server } = konduit;
  const { limits } = server;
  const route = routesOf(server, { ...NATIVE, name: 'konduit' });

  const infer = route('predict', async (c, request) => {
    const [given, contentType] = [c.req.param('input') as string, c.req.header('content-type') ?? ''];
    const options = responseOptionsOf(c, konduit.current().config);
    const format = among(INPUT_FORMATS, given) ?? unknown('not-found', 'input format', given, INPUT_FORMATS);
    if (format === 'JSON' && MULTIPART.test(contentType))
      throw badRequest('The body is a form, but the path says JSON.', 'Send JSON as the whole body.');
    const result = await predict(konduit, request, async (config) => {
      const [body, input] = [await readBody(c, request), new InputReader(limits)];
      const model = config.firstModel ? konduit.current().pipeline.description.models[config.firstModel] : undefined;
      return format === 'JSON'
        ? readRows(readJson(body, limits), config, input, model?.inputs)
        : readFiles(format, body, contentType, config, input);
    });
    return responseOf(result, options, limits);
  });

  const inferDynamic = route('dynamicschema', async (c, request) => {
    const { values, config } = await predict(konduit, request, async (config) =>
      readDynamic(readJson(await readBody(c, request), limits), config, new InputReader(limits)),
    );
    checkFitsJson(values, limits);
    return json(writeDynamic(values, config));
  });

  const showConfig = route('config', (c) => {
    const { config } = konduit.current();
    const running = runningConfig(config, konduit.port());
    if (isPythonClient(c)) running.steps = stepsForPythonClient(config);
    return { ...json(null), body: JSON.stringify(running, null, c.req.path.endsWith('/pretty') ? 2 : 0) };
  });

  const showLog = route('logs', (c) => {
    if (konduit.current().config.loggingEndpoints) return logResponse(tail, c.req.param('which'));
    throw failure('not-found', 'The log is not served.', 'Set create_logging_endpoints under "serving".');
  });

  return new Hono()
    .get('/:check{healthcheck.*}', (c) => respond(c, { body: null, status: server.isReady ? 204 : 503 }))
    .get('/config', showConfig)
    .get('/config/pretty', showConfig)
    .get('/logs/:which?', showLog)
    .post('/dynamicschema', inferDynamic)
    .post('/:prediction/:input', infer);
}
