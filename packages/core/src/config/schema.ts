import * as z from 'zod/mini';
import { BASE_KINDS } from '../values/kinds';
import { choice, count, described, optional, options } from './options';

const name = z
  .string()
  .check(z.regex(/^[^.\s]+$/, 'A name cannot be empty, or hold a dot or a space.\nUse letters, digits, "_" and "-".'));
const reference = z.string().check(z.minLength(1));
const references = z.record(z.string(), reference);

const kind: z.ZodMiniType = z.lazy(() =>
  z.union([choice(...BASE_KINDS, ...BASE_KINDS.map((base) => `${base}[]`)), z.tuple([kind]), z.record(name, kind)]),
);

const condition: z.ZodMiniType = z.lazy(() =>
  z.union([
    reference,
    options({
      value: optional('The value to test.', reference),
      equals: optional('Holds if the value is this.', z.union([z.string(), z.number(), z.boolean()])),
      above: optional('Holds if it is more.', z.number()),
      atLeast: optional('Holds if it is this or more.', z.number()),
      below: optional('Holds if it is less.', z.number()),
      atMost: optional('Holds if it is this or less.', z.number()),
      not: optional('A condition that must fail.', condition),
      all: optional('Conditions that must all hold.', z.array(condition)),
      any: optional('Conditions of which one must hold.', z.array(condition)),
    }),
  ]),
);

const bytes = z.custom((value) => value instanceof Uint8Array || value instanceof ArrayBuffer || value instanceof Blob);
const hash = z.string().check(z.regex(/^[\da-fA-F]{64}$/, 'This is not a SHA-256.\nGive 64 hexadecimal digits.'));
const location = z
  .string()
  .check(
    z.minLength(1),
    z.regex(
      /^(?!hf:(?!(\/\/)?[\w.-]+\/[\w.-]+(@[^/]+)?(\/|$)))/,
      'This is not a hub name.\nWrite hf:OWNER/REPO, or hf:OWNER/REPO@REVISION/FILE.',
    ),
  );
const source = described('A path, a URL or hf:OWNER/REPO[@REVISION][/FILE].', z.union([location, bytes]));

export const modelSchema = z.union([
  source,
  options({
    source,
    sha256: optional('The SHA-256 of the file, in hexadecimal.', hash),
    quantisedFrom: optional(
      'For a quantised copy: the SHA-256 of the original, whose embedding space it shares.',
      z.union([z.literal('dlib-resnet'), hash]),
    ),
    labels: optional('Class names, or a text or JSON file of them.', z.union([location, z.array(z.string())])),
    batch: optional('false when the free first dimension is not a batch.', z.boolean()),
    shapes: optional(
      'Reshapes inputs, by name or "*" for all. null takes any size, and a short list sets the first dimensions.',
      z.record(z.string(), z.array(z.nullable(count))),
    ),
    graph: optional(
      'The part of a TensorFlow, TFLite or SameDiff graph to run.',
      options({
        feeds: optional('The tensors that become inputs, as node or node:1.', z.array(reference)),
        fetches: optional('The tensors that become outputs.', z.array(reference)),
        tags: optional(
          'The tags of a graph in a SavedModel, or the name of a model in a .task bundle.',
          z.array(reference),
        ),
        signature: optional('The signature of a SavedModel or a TFLite model.', reference),
      }),
    ),
    normaliser: optional(
      'What to do with the normaliser in a DL4J zip. The default is "apply"; "notice" skips it and says so.',
      choice('apply', 'skip', 'notice'),
    ),
    savedWith: optional(
      'The release of DL4J 1.0.0 that saved a zip, where an error asks for it.',
      choice('beta2', 'beta3', 'beta7', 'M1'),
    ),
    embed: optional(
      'Makes a safetensors checkpoint give embeddings: it picks that tower, and leaves out any classifier.',
      choice('image', 'text'),
    ),
    prefer: optional('With the backend "auto", tries a GPU first, and then the CPU with a notice.', choice('gpu')),
    files: optional('Files that a model given as bytes refers to.', z.record(z.string(), bytes)),
  }),
]);

export const runOnSchema = choice('local', 'server', 'auto');

export const nodeSchema: z.ZodMiniType = options({
  use: optional('The step to run.', z.string()),
  with: optional('Its options.', z.nullable(z.record(z.string(), z.unknown()))),
  in: optional('Its inputs, each a reference such as found.faces.', references),
  get steps() {
    return optional('The steps of a group.', z.record(name, nodeSchema));
  },
  forEach: optional('A list, or a tensor to split along its first dimension.', reference),
  as: optional('The name of the item. The default is "item".', name),
  gather: optional('list: a record an item. stack: a tensor an output.', choice('list', 'stack')),
  outputs: optional('What the group gives.', references),
  when: optional('Skips the step or group unless this holds.', condition),
  defer: optional(
    'In a stream, runs the group in the background. Its outputs come with a later frame that has the same value here.',
    reference,
  ),
  runOn: optional('Where it runs.', runOnSchema),
});

export const configSchema = options({
  $schema: optional('For editors: the path of inferloom/schema.json.', z.string()),
  name: optional('What a server calls the pipeline.', z.string()),
  modules: optional('Modules with your own steps, for Node and the CLI.', z.array(z.string())),
  inputs: described('The kind of each input. A name that ends in "?" is optional.', z.record(name, kind)),
  models: optional('Models, by name. Only those that a step names are loaded.', z.record(name, modelSchema)),
  steps: described('Steps and groups, by name. Each starts when what it reads is ready.', z.record(name, nodeSchema)),
  outputs: described('What a run gives, each a reference.', references),
});
