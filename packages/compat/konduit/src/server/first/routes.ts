import { failure, quoted } from '@inferloom/core';
import { checkFitsJson } from '@inferloom/serving/http/json-size';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { json, NATIVE, respond, routesOf } from '@inferloom/serving/http/route';
import { type Context, Hono } from 'hono';
import { type FirstGeneration, OUTPUT_FORMATS } from '../../types';
import { Intake, MULTIPART, shown } from '../input-reader';
import { predict, runningConfig, type Stand } from '../context';
import { answerOf, isDetection, type Wish } from './response';
import { readDynamic, writeDynamic } from './dynamic';
import { INPUT_FORMATS, readFiles } from './files';
import { PREDICTION_TYPES } from './json-response';
import { type LogTail, logAnswer } from './logs';
import { isPythonClient, stepsForPythonClient } from './python-client';
import { readRows } from './rows';

const among = <Name extends string>(names: readonly Name[], given = ''): Name | undefined =>
  names.find((name) => name === given.toUpperCase());

function unknown(code: 'not-found' | 'invalid-input', noun: string, given: string, names: readonly string[]): never {
  throw failure(code, `There is no ${noun} "${shown(given)}".`, `The ${noun}s are ${quoted(names)}.`);
}

/** The path starts with a prediction type, or with an output format, which implies RAW. */
function wishOf(c: Context, config: FirstGeneration): Wish {
  const [first, asked] = [c.req.param('prediction') as string, c.req.query('format')];
  const inPath = among(OUTPUT_FORMATS, first);
  const type = inPath
    ? 'RAW'
    : (among(PREDICTION_TYPES, first) ?? unknown('not-found', 'prediction type', first, PREDICTION_TYPES));
  if (isDetection(type) && !config.detects)
    throw failure(
      'invalid-input',
      `${type} needs an object_detection_config, and the config has none.`,
      'Ask for RAW.',
    );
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
export function firstRoutes(stand: Stand<FirstGeneration>, tail: LogTail): Hono {
  const { desk } = stand;
  const { limits } = desk;
  const route = routesOf(desk, { ...NATIVE, name: 'konduit' });

  const infer = route('predict', async (c, exchange) => {
    const [given, contentType] = [c.req.param('input') as string, c.req.header('content-type') ?? ''];
    const wish = wishOf(c, stand.current().config);
    const format = among(INPUT_FORMATS, given) ?? unknown('not-found', 'input format', given, INPUT_FORMATS);
    if (format === 'JSON' && MULTIPART.test(contentType))
      throw failure('invalid-input', 'The body is a form, but the path says JSON.', 'Send JSON as the whole body.');
    const result = await predict(stand, exchange, async (config) => {
      const [body, intake] = [await readBody(c.req.raw, exchange), new Intake(limits)];
      const model = config.firstModel ? stand.current().served.description.models[config.firstModel] : undefined;
      return format === 'JSON'
        ? readRows(readJson(body, limits), config, intake, model?.inputs)
        : readFiles(format, body, contentType, config, intake);
    });
    return answerOf(result, wish, limits);
  });

  const inferDynamic = route('dynamicschema', async (c, exchange) => {
    const { values, config } = await predict(stand, exchange, async (config) =>
      readDynamic(readJson(await readBody(c.req.raw, exchange), limits), config, new Intake(limits)),
    );
    checkFitsJson(values, limits);
    return json(writeDynamic(values, config));
  });

  const showConfig = route('config', (c) => {
    const { config } = stand.current();
    const running = runningConfig(config, stand.port());
    if (isPythonClient(c)) running.steps = stepsForPythonClient(config);
    return { ...json(null), body: JSON.stringify(running, null, c.req.path.endsWith('/pretty') ? 2 : 0) };
  });

  const showLog = route('logs', (c) => {
    if (stand.current().config.loggingEndpoints) return logAnswer(tail, c.req.param('which'));
    throw failure('not-found', 'The log is not served.', 'Set create_logging_endpoints under "serving".');
  });

  return new Hono()
    .get('/:check{healthcheck.*}', (c) => respond(c, { body: null, status: desk.isReady ? 204 : 503 }))
    .get('/config', showConfig)
    .get('/config/pretty', showConfig)
    .get('/logs/:which?', showLog)
    .post('/dynamicschema', inferDynamic)
    .post('/:prediction/:input', infer);
}
