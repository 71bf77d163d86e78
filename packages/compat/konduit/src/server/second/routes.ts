import { create, toBinary } from '@bufbuild/protobuf';
import { InferloomError, locate, quoted } from '@inferloom/core';
import type { FormPart, GrpcMethod, Protocol } from '@inferloom/serving';
import { badRequest, checkFitsJson, methodsOf, readBody, routesOf, truncated } from '@inferloom/serving';
import { parseMessage } from '@inferloom/serving/grpc/measure';
import { Hono } from 'hono';
import type { SecondGeneration } from '../../types';
import type { Data, Value } from '../../values';
import { type KonduitContext, predict } from '../context';
import { InputReader } from '../input-reader';
import { binary, MULTIPART, OCTET_STREAM } from '../media';
import { EntriesSchema, Inference } from './data_pb';
import { readEntries, writeEntries } from './protobuf';
import { checkKey, JsonReader, parseTyped } from './read-json';
import { TENSOR_FORMS, writeJson } from './write-json';

const JSON_TYPE = 'application/json';
const CONTENT_TYPES = `Send ${JSON_TYPE}, ${OCTET_STREAM} or multipart/form-data.`;
const ACCEPTED = `Accept ${JSON_TYPE} or ${OCTET_STREAM}.`;

/** Konduit's codes for a request's faults, with any status that says more than 400. An error has one as its cause. */
const FAULTS = new Map<unknown, number | undefined>([
  ['MISSING_OR_EMPTY_CONTENT_TYPE_HEADER', 415],
  ['INVALID_CONTENT_TYPE_HEADER', 415],
  ['MISSING_OR_EMPTY_ACCEPT_HEADER', 406],
  ['INVALID_ACCEPT_HEADER', 406],
  ['DATA_PARSING_ERROR', undefined],
]);

function errorCodeOf({ code, cause }: InferloomError): unknown {
  if (FAULTS.has(cause)) return cause;
  // Images are decoded in the worker.
  return code === 'invalid-image' ? 'DATA_PARSING_ERROR' : 'PIPELINE_PROCESSING_ERROR';
}

const KONDUIT: Protocol = {
  name: 'konduit',
  describe: (error) => ({ errorCode: errorCodeOf(error), errorMessage: error.message, code: error.code }),
  statusOf: ({ cause }) => FAULTS.get(cause),
};

function asParsingError(thrown: unknown): never {
  const error = locate(thrown, {}, 'invalid-input', 'Check the body and its Content-Type.');
  throw new InferloomError(error.code, { ...error.toJSON(), cause: 'DATA_PARSING_ERROR' });
}

function acceptsJson(header = '*/*'): boolean {
  const accept = header.trim().toLowerCase();
  if (!accept) throw badRequest('Accept is empty.', ACCEPTED, 'MISSING_OR_EMPTY_ACCEPT_HEADER');
  if (accept.includes(JSON_TYPE) || accept.includes(OCTET_STREAM)) return accept.includes(JSON_TYPE);
  if (/(\*|application)\/\*/.test(accept)) return true;
  throw badRequest('Accept names no type that is given.', ACCEPTED, 'INVALID_ACCEPT_HEADER');
}

function bodyKindOf(header: string): 'json' | 'protobuf' | 'form' {
  const type = header.split(';')[0]?.trim().toLowerCase();
  if (type === JSON_TYPE) return 'json';
  if (type === OCTET_STREAM) return 'protobuf';
  if (MULTIPART.test(header)) return 'form';
  throw type
    ? badRequest(`"${truncated(type)}" is not read.`, CONTENT_TYPES, 'INVALID_CONTENT_TYPE_HEADER')
    : badRequest('There is no Content-Type.', CONTENT_TYPES, 'MISSING_OR_EMPTY_CONTENT_TYPE_HEADER');
}

function readForm(parts: FormPart[], reader: JsonReader, input: InputReader): Data {
  const duplicate = parts.find((part) => parts.find(({ name }) => name === part.name) !== part);
  if (duplicate) throw badRequest(`The part "${truncated(duplicate.name)}" is there twice.`, 'Send it once.');
  const read = ({ name, content, type }: FormPart): Value => {
    if (typeof content !== 'string') return type?.includes('image') ? input.image(content) : content;
    if (!content.startsWith('[')) return content;
    const { list } = parseTyped(new TextEncoder().encode(`{"list":${content}}`), input) as { list: unknown };
    return reader.member(name, list);
  };
  return Object.fromEntries(parts.map((part) => [checkKey(part.name), read(part)]));
}

/** `POST /predict`. */
export function secondRoutes(konduit: KonduitContext<SecondGeneration>): Hono {
  const { limits } = konduit.server;
  const infer = routesOf(konduit.server, KONDUIT)('predict', async (c, request) => {
    const contentType = c.req.header('content-type') ?? '';
    const [kind, isJson] = [bodyKindOf(contentType), acceptsJson(c.req.header('accept'))];
    const asked = TENSOR_FORMS.find((form) => form === c.req.query('tensors'));
    if (!asked && c.req.query('tensors') !== undefined)
      throw badRequest('"tensors" is not known.', `Give one of ${quoted(TENSOR_FORMS)}.`, 'DATA_PARSING_ERROR');
    const input = new InputReader(limits);
    const reader = new JsonReader(input);
    async function parse(body: Uint8Array<ArrayBuffer>): Promise<Data> {
      if (kind === 'json') return reader.data(parseTyped(body, input));
      if (kind === 'form') return readForm(await input.parts(body, contentType), reader, input);
      return readEntries(parseMessage(body, EntriesSchema, limits), input);
    }
    const { values, config } = await predict(konduit, request, () =>
      readBody(c, request).then(parse).catch(asParsingError),
    );
    if (!isJson) return binary(toBinary(EntriesSchema, create(EntriesSchema, writeEntries(values, config.types))));
    checkFitsJson(values, limits);
    const form = asked ?? (kind === 'protobuf' || reader.hasTaggedForms ? 'base64' : 'nested');
    return { body: writeJson(values, form), headers: { 'content-type': JSON_TYPE } };
  });
  return new Hono().post('/predict', infer);
}

export const predictMethod = (konduit: KonduitContext<SecondGeneration>): GrpcMethod =>
  methodsOf('konduit-grpc')('predict', Inference.method.predict, async (message, request) => {
    const { values, config } = await predict(konduit, request, async () =>
      readEntries(message, new InputReader(request.limits)),
    );
    return writeEntries(values, config.types);
  });
