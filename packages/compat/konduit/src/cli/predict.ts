import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { failure, type InferloomError, quoted } from '@inferloom/core';
import { readUserFile } from '@inferloom/store/node/file-error';
import { filetypemime } from 'magic-bytes.js';
import { type ControlRequest, fetchBody } from './control';
import { type Entry, entryOf } from './entries';

interface PredictFlags {
  inputType?: string;
  predictionType?: string;
  outputType?: string;
  repeat: number;
  debug?: boolean;
}

type Field = [name: string, value: string | { path: string }];
type Body = Required<Pick<ControlRequest, 'body' | 'headers'>>;

const [JSON_TYPE, BINARY_TYPE] = ['application/json', 'application/octet-stream'];

const invalidOptions = (reason: string, remedy: string): InferloomError => failure('invalid-options', reason, remedy);

/** By generation. The first of each list is the default. */
const TYPES = {
  1: {
    input: ['json', 'json-file', 'numpy', 'image', 'nd4j', 'arrow'],
    output: ['json', 'numpy', 'nd4j', 'arrow'],
    prediction: ['raw', 'classification', 'regression', 'yolo', 'ssd', 'rcnn'],
  },
  2: {
    input: ['json', 'json-file', 'binary', 'binary-file', 'multipart'],
    output: ['json', 'binary'],
    prediction: ['raw'],
  },
};

function choose(flag: keyof (typeof TYPES)[1], flags: PredictFlags, generation: Entry['generation']): string {
  const [given, known] = [flags[`${flag}Type`], TYPES[generation][flag]];
  const chosen = given?.toLowerCase().replace('_', '-') ?? (known[0] as string);
  if (known.includes(chosen)) return chosen;
  const reason = `--${flag}-type "${given}" is not for a server of the ${generation === 1 ? 'first' : 'second'} generation.`;
  throw invalidOptions(reason, `Give one of ${quoted(known)}.`);
}

/** The data itself, or with `-file` the file that it names. */
async function wholeBody(type: string, data: string[]): Promise<Body> {
  const text = data.join(' ');
  const body = type.endsWith('-file') ? await readUserFile(text) : Buffer.from(text);
  return { body, headers: { 'content-type': type.startsWith('json') ? JSON_TYPE : BINARY_TYPE } };
}

async function formBody(fields: Field[]): Promise<Body> {
  const form = new FormData();
  for (const [name, value] of fields) {
    if (typeof value === 'string') {
      form.append(name, value);
      continue;
    }
    const bytes = await readUserFile(value.path);
    const type = filetypemime(bytes).find((mime) => mime.startsWith('image/')) ?? BINARY_TYPE;
    form.append(name, new Blob([bytes], { type }), basename(value.path));
  }
  const encoded = new Response(form);
  return { body: new Uint8Array(await encoded.arrayBuffer()), headers: Object.fromEntries(encoded.headers) };
}

/** Files go to the inputs in order. Several for one input are a batch. */
async function filesBody(data: string[], { inputNames: names = [] }: Entry): Promise<Body> {
  const paths = data
    .flatMap((text) => (existsSync(text) ? [text] : text.split(',').map((path) => path.trim())))
    .filter(Boolean);
  if (names.length > 1 && paths.length !== names.length)
    throw invalidOptions(
      `The server takes ${names.length} files, not ${paths.length}.`,
      `Give those of ${quoted(names)}, in order.`,
    );
  const nameAt = (index: number): string => (paths.length > names.length ? `${names[0]}[${index}]` : `${names[index]}`);
  return formBody(paths.map((path, index) => [nameAt(index), { path }]));
}

async function firstGenerationRequest(server: Entry, data: string[], flags: PredictFlags): Promise<ControlRequest> {
  const [input, type] = [choose('input', flags, 1), choose('prediction', flags, 1)];
  // A terminal cannot show the other formats.
  const query = flags.outputType || process.stdout.isTTY ? `?format=${choose('output', flags, 1)}` : '';
  const isJson = input.startsWith('json');
  const body = await (isJson ? wholeBody(input, data) : filesBody(data, server));
  return { ...body, path: `/${type}/${isJson ? 'json' : input}${query}` };
}

function toField(pair: string): Field {
  const [, name, at, value = ''] = /^([^=]+)=(@?)(.*)$/s.exec(pair) ?? [];
  if (!name) throw invalidOptions(`"${pair}" is not a part of a form.`, 'Write KEY=VALUE or KEY=@FILE.');
  return [name, at ? { path: value } : value];
}

async function secondGenerationRequest(data: string[], flags: PredictFlags): Promise<ControlRequest> {
  const [input, output] = [choose('input', flags, 2), choose('output', flags, 2)];
  choose('prediction', flags, 2);
  // Konduit takes all the parts in one argument, with spaces between.
  const pairs = data.length > 1 ? data : data.flatMap((text) => text.trim().split(/\s(?=[\w.:/-]+=)/));
  const { body, headers } = await (input === 'multipart' ? formBody(pairs.map(toField)) : wholeBody(input, data));
  return { path: '/predict', body, headers: { ...headers, accept: output === 'json' ? JSON_TYPE : BINARY_TYPE } };
}

export async function predict(id: string, data: string[], flags: PredictFlags): Promise<void> {
  const server = await entryOf(id);
  const isFirst = server.generation === 1;
  const requested = await (isFirst
    ? firstGenerationRequest(server, data, flags)
    : secondGenerationRequest(data, flags));
  for (let round = 0; round < flags.repeat; round++) {
    const startedAt = performance.now();
    const { body, type } = await fetchBody(server, requested);
    const ms = (performance.now() - startedAt).toFixed(1);
    if (flags.debug) console.error(`POST ${requested.path}: ${body.length} bytes of ${type} in ${ms} ms`);
    process.stdout.write(type === JSON_TYPE ? `${body}\n` : body);
  }
}
