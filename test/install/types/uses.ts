// Compiled against the built package by types.test.ts, and never run.
import {
  type Config,
  createPipeline,
  definePipeline,
  type Image,
  InferloomError,
  type Pipeline,
  type PipelineOptions,
  type Tensor,
} from 'inferloom';
import { type Face, faces, similarity } from 'inferloom/faces';
import { type Box, classify, type Detection, detect, embedImage, type Mask, segment } from 'inferloom/vision';
import { defineStep, drop, type Model, serveSteps } from 'inferloom/worker';
import * as z from 'zod';
import { is } from './same.js';

declare const image: Blob;

// Presets
const pipeline = await createPipeline(faces({ minScore: 0.5 }), {
  backend: 'wasm',
  onProgress: ({ loaded }) => is<number>()(loaded),
});
const { faces: found } = await pipeline.run({ image });
is<Face[]>()(found);
is<Float32Array>()(found[0].embedding);
is<number>()(similarity(found[0].embedding, found[1].embedding));
pipeline satisfies Pipeline;
// @ts-expect-error the input is called image
await pipeline.run({ photo: image });
// @ts-expect-error a number is no picture
await pipeline.run({ image: 1 });
// @ts-expect-error no such backend
await createPipeline(faces(), { backend: 'gpu' });
const { labels } = await (await createPipeline(classify())).run({ image });
is<string>()(labels[0].label);
is<number>()(labels[0].score);

await createPipeline(classify({ labels: ['a cat', 'a dog'] }), { models: { classifier: './siglip' } });
const { objects } = await (await createPipeline(detect())).run({ image });
is<Detection[]>()(objects);
objects[0].box satisfies Box;
// @ts-expect-error only tracked objects have ids
objects[0].id;
is<number>()((await (await createPipeline(detect({ track: true }))).run({ image })).objects[0].id);
is<Mask>()((await (await createPipeline(segment())).run({ image })).mask);
is<Float32Array>()((await (await createPipeline(embedImage())).run({ image })).embedding);

// Models' names
declare const anyOptions: PipelineOptions;
declare const anyName: string;
await createPipeline(detect(), { models: { detector: './yolo.onnx' } });
await createPipeline(detect(), anyOptions);
await createPipeline('./pipeline.yaml', { models: { any: './any.onnx' } });
// @ts-expect-error it is called detector
await createPipeline(detect(), { models: { detecter: './yolo.onnx' } });
const named = definePipeline({ inputs: { x: 'tensor' }, models: { net: './net.onnx' } }, (flow, { x }) => {
  flow.step('checkedAtLoad', 'model.run', { with: { model: anyName }, in: { input: x } });
  // @ts-expect-error it is called net
  flow.step('misspelt', 'model.run', { with: { model: 'nett' }, in: { input: x } });
  flow.forEach('rows', { of: x }, (each, row) => {
    // @ts-expect-error in a group too, and where the model is optional
    each.step('best', 'tensor.topK', { with: { model: 'nett' }, in: { tensor: row } });
    return {};
  });
  return { y: flow.step('y', 'model.run', { with: { model: 'net' }, in: { input: x } }).output };
});
// @ts-expect-error it is called net
await createPipeline(named, { models: { nett: './other.onnx' } });

// Configs that carry no types
declare const plain: Config;
is<unknown>()((await (await createPipeline('./pipeline.yaml')).run({ any: 1 })).faces);
is<unknown>()((await (await createPipeline(plain)).run({ any: 1 })).faces);
is<unknown>()((await (await createPipeline(JSON.parse('{}'))).run({ any: 1 })).faces);
is<unknown>()(
  (await (await createPipeline({ inputs: { a: 'number' }, steps: {}, outputs: { b: 'a' } })).run({ a: 1 })).b,
);

// Steps
const area = defineStep({
  name: 'box.area',
  inputs: { box: { width: 'number', height: 'number' }, 'unit?': 'string' },
  outputs: { area: 'number', 'unit?': 'string' },
  run({ box, unit }) {
    is<string | undefined>()(unit);
    return box.width > 0 ? { area: box.width * box.height, unit } : drop('It is empty.');
  },
});
const scale = defineStep({
  name: 'scale',
  options: z.strictObject({ by: z.number().default(2), model: z.string(), spare: z.string().optional() }),
  models: { model: {}, spare: {} },
  inputs: { values: 'number[]' },
  outputs: { values: 'number[]' },
  load: async ({ options }) => ({ twice: options.by * 2 }),
  async run({ values }, { options, state, models }) {
    is<number>()(options.by);
    is<number>()(state.twice);
    is<Model>()(models.model);
    is<Model | undefined>()(models.spare);
    return { values };
  },
  dispose: (state) => is<number>()(state.twice),
});
const infer = defineStep({
  name: 'infer',
  models: { net: {} },
  inputs: { x: 'tensor' },
  outputs: { y: 'tensor' },
  run: async ({ x }, { models }) => ({ y: (await models.net.run({ x })).y }),
});
const clock = defineStep({ name: 'clock', inputs: {}, outputs: { now: 'number' }, run: () => ({ now: Date.now() }) });
const greet = defineStep({
  name: 'greet',
  options: z.strictObject({ word: z.string().default('Hello') }),
  inputs: { who: 'json' },
  outputs: { text: 'string', extra: 'json' },
  run: ({ who }, { options }) => ({ text: `${options.word} ${who}`, extra: who }),
});
// @ts-expect-error the output is a number
defineStep({ name: 'bad', inputs: {}, outputs: { n: 'number' }, run: () => ({ n: 'one' }) });
// @ts-expect-error no such kind
defineStep({ name: 'bad', inputs: { n: 'integer' }, outputs: {}, run: () => ({}) });
serveSteps([area, scale, infer, clock, greet]);

// The builder
const define = definePipeline.using<typeof area | typeof scale>().using<typeof infer | typeof clock | typeof greet>();
const config = define(
  {
    inputs: { image: 'image', x: 'tensor', values: 'number[]', 'unit?': 'string', meta: 'json' },
    models: { m: 'm.onnx' },
  },
  (flow, { image, x, values, unit, meta }) => {
    const detected = flow.step('detected', 'faces.detect', { with: { model: 'm' }, in: { image } });
    const people = flow.forEach('people', { of: detected.faces }, (each, face) => ({
      area: each.step('area', 'box.area', { in: { box: face.box, unit } }).area,
      crop: each.step('crop', 'image.crop', { in: { image, box: face.box }, when: { value: face.score, above: 0.9 } })
        .image,
    }));
    const raw = flow.step('raw', 'model.run', {
      with: { model: 'm', outputs: { boxes: 'Identity:0' } },
      in: { input: x },
    });
    const maybe = flow.step('maybe', 'tensor.softmax', { in: { tensor: raw.output }, when: detected.faces });
    const after = flow.step('after', 'tensor.normalise', { in: { tensor: maybe.tensor } });
    const rows = flow.stack('rows', { of: x }, (each, row) => ({
      y: each.step('net', 'infer', { with: { net: 'm' }, in: { x: row } }).y,
    }));
    const group = flow.when('group', { not: unit }, (inner) => ({ now: inner.step('clock', 'clock', {}).now }));
    const greeting = flow.step('greeting', 'greet', { in: { who: meta } });
    const scaled = flow.step('scaled', 'scale', { with: { model: 'm' }, in: { values } });
    flow.step('fromJson', 'box.area', { in: { box: meta } });
    flow.forEach('overJson', { of: meta }, (_, item) => ({ item }));
    flow.step('anywhere', 'tensor.softmax', { in: { tensor: x }, runOn: 'auto' });

    // @ts-expect-error no such step
    flow.step('a', 'tensor.softmx', { in: { tensor: x } });
    // @ts-expect-error an image is no tensor
    flow.step('b', 'tensor.softmax', { in: { tensor: image } });
    // @ts-expect-error a list is no box
    flow.step('c', 'box.area', { in: { box: detected.faces } });
    // @ts-expect-error the input is missing
    flow.step('d', 'tensor.softmax', { in: {} });
    // @ts-expect-error so is "in"
    flow.step('e', 'tensor.softmax', {});
    // @ts-expect-error no such input
    flow.step('f', 'box.area', { in: { box: detected.faces[0].box, units: unit } });
    // @ts-expect-error k is a number
    flow.step('g', 'tensor.topK', { with: { k: '5' }, in: { tensor: x } });
    // @ts-expect-error no such option
    flow.step('h', 'tensor.topK', { with: { top: 5 }, in: { tensor: x } });
    // @ts-expect-error it has no options
    flow.step('i', 'tensor.softmax', { with: { axis: 1 }, in: { tensor: x } });
    // @ts-expect-error the model is missing
    flow.step('j', 'faces.detect', { in: { image } });
    // @ts-expect-error the model is missing, of a step with no schema
    flow.step('k', 'infer', { in: { x } });
    // @ts-expect-error no such choice
    flow.step('l', 'image.toTensor', { with: { layout: 'chw' }, in: { image } });
    // @ts-expect-error no such alias
    raw.scores;
    // @ts-expect-error an image is no list
    flow.forEach('m', { of: image }, () => ({}));
    // @ts-expect-error only tensors stack
    flow.stack('n', { of: values }, (_, item) => ({ item }));

    return {
      people,
      boxes: raw.boxes,
      maybe: maybe.tensor,
      after: after.vector,
      rows: rows.y,
      now: group.now,
      first: detected.faces[0].score,
      count: detected.faces.length,
      text: greeting.text,
      extra: greeting.extra,
      values: scaled.values,
      unit,
    };
  },
);
const out = await (await createPipeline(config)).run({ image, x: [[1, 2]], values: [1], meta: {} });
is<number>()(out.people[0].area);
is<Image | null>()(out.people[0].crop);
is<Tensor>()(out.boxes);
is<Tensor | null>()(out.maybe);
is<Float32Array | null>()(out.after);
is<Tensor>()(out.rows);
is<number | null>()(out.now);
is<number | null>()(out.first);
is<number>()(out.count);
is<string>()(out.text);
is<unknown>()(out.extra);
is<number[]>()(out.values);
is<string | null>()(out.unit);
// @ts-expect-error no such output
out.faces;
// @ts-expect-error only `using` makes a step known
definePipeline({ inputs: {} }, (flow) => ({ now: flow.step('clock', 'clock', {}).now }));

declare const thrown: unknown;
if (thrown instanceof InferloomError) is<string>()(thrown.remedy);

// Steps that load on demand, and outputs that their options name
const scripted = definePipeline({ inputs: { text: 'string[]' } }, (flow, { text }) => {
  const tokens = flow.step('tokens', 'text.tokenise', { with: { tokeniser: 'words' }, in: { text } });
  const script = flow.step('script', 'python.run', {
    with: { file: 'step.py', inputs: { ids: 'tensor' }, outputs: { scores: 'tensor', counts: 'integer[]' } },
    in: { ids: tokens.ids },
  });
  const named = flow.step('named', 'tensor.columns', {
    with: { columns: { price: 0 } },
    in: { tensor: script.scores },
  });
  // @ts-expect-error a list of numbers is no tensor
  flow.step('pooled', 'text.pool', { in: { tensor: script.counts } });
  // @ts-expect-error no such variable
  script.output;
  return { scores: script.scores, counts: script.counts, prices: named.price };
});
const scored = await (await createPipeline(scripted)).run({ text: ['a'] });
is<Tensor>()(scored.scores);
is<number[]>()(scored.counts);
is<number[]>()(scored.prices);

// Options that a pack adds
await createPipeline('config.json', { pipeline: 'twice', abortOnZeroShards: true });
// @ts-expect-error not a name
await createPipeline('config.json', { pipeline: 2 });
