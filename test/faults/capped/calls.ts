// What a capped process can be asked to do. `files` are bytes or text by name, the main one first.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InferloomError } from '../../../packages/core/src/errors';
import { modelFiles, runStep } from '../../oracles/vision/tools';
import { ROOT } from '../../support/paths';

const FOLDER = join(import.meta.dirname, String(process.pid));
const mainOf = (files) => Object.values<Uint8Array>(files)[0];

function written(files) {
  rmSync(FOLDER, { recursive: true, force: true });
  for (const [name, content] of Object.entries<Uint8Array>(files)) {
    mkdirSync(dirname(join(FOLDER, name)), { recursive: true });
    writeFileSync(join(FOLDER, name), content);
  }
  return join(FOLDER, Object.keys(files)[0]);
}

async function runnableOf(files, needs) {
  const { readModel } = await import('../../../packages/formats/src/read-model');
  const address = Object.keys(files)[0];
  return (await readModel({ ...modelFiles(mainOf(files), files), name: address, address }, needs)).runnable;
}

/** Gives the size of the ONNX file that an engine would get. */
export async function model(files, needs = {}) {
  const { toOnnxFile } = await import('../../../packages/formats/src/onnx/write');
  const runnable = await runnableOf(files, needs);
  return runnable.format === 'onnx' ? toOnnxFile(runnable).bytes.length : undefined;
}

export async function compile(files) {
  const { compiledEngine } = await import('../../../packages/engines/src/compiled/engine');
  const { openOnBest } = await import('../../../packages/engines/src/choose');
  const start = async () => ({ engine: compiledEngine({ threads: 1 }) });
  const { session } = await openOnBest(await runnableOf(files, {}), [{ backend: 'wasm', engine: 'compiled', start }]);
  await session.dispose();
}

/** Opens a model on TensorFlow.js, which reads the topology itself. */
export async function tfjs(files) {
  const { startTfjs } = await import('../../../packages/engines/src/tfjs/engine');
  const { openOnBest } = await import('../../../packages/engines/src/choose');
  const start = async () => ({ engine: await startTfjs('wasm', join(ROOT, 'dist/assets/tfjs.wasm')) });
  const { session } = await openOnBest(await runnableOf(files, {}), [{ backend: 'wasm', engine: 'tfjs', start }]);
  await session.dispose();
}

export async function labels(files) {
  return (await import('../../../packages/formats/src/labels')).readLabels(mainOf(files), 'labels').length;
}

export async function wire(files) {
  (await import('../../../packages/core/src/values/wire')).decodeValue(mainOf(files));
}

export async function npy(files) {
  return (await import('../../../packages/formats/src/arrays/npy')).readNpy(mainOf(files)).shape;
}

/** Reads, translates and checks a config of any dialect. */
export async function config(files) {
  const { configPlatform } = await import('../../../packages/node/src/config-platform');
  const { prepare } = await import('../../../packages/runtime/src/service/prepare');
  await prepare(
    { config: written(files), base: `${pathToFileURL(FOLDER)}/`, modules: [], options: {} },
    configPlatform,
  );
}

/** Reads every row. With a `type`, makes tensors of the column "x" too, and throws the first row's fault. */
export async function table(files, type = undefined) {
  const { withTable } = await import('../../../packages/tables/src/cli/read/open');
  const { bindTable } = await import('../../../packages/tables/src/cli/bind');
  const pipeline = { inputs: { x: 'tensor' }, tensors: { x: { type } } };
  await withTable(written(files), {}, { names: [], optional: [] }, async (opened) => {
    const binder = type && bindTable(opened, pipeline, { columns: {}, keep: [] }, { decimal: opened.decimal });
    for await (const { rows } of opened.blocks) {
      for (let from = 0; binder && from < rows.length; ) {
        const [batch, faults] = [rows.slice(from, from + binder.batchRows(rows, from)), new Map()];
        binder.bind(batch, faults);
        for (const fault of faults.values()) throw new InferloomError(fault.code, fault);
        from += batch.length;
      }
    }
  });
}

/** Opens the file or imports it, and looks for a face. Gives the number of people, and what was left out. */
export async function gallery(files, isImport = false) {
  const { openGallery } = await import('../../../packages/node/src/gallery');
  const path = written(files);
  const opened = await openGallery(isImport ? join(FOLDER, 'new.json') : path);
  try {
    const { refused = [] } = isImport ? await opened.import(Buffer.from(mainOf(files)).toString()) : {};
    return { people: opened.export().people.length, refused };
  } finally {
    await opened.close();
  }
}

const konduits = {};

/** Posts to Konduit's routes, over a pipeline that gives back what it gets. */
export async function konduit(files, path, headers) {
  const generation = path === '/predict' ? 2 : 1;
  konduits[generation] ??= await (await import('../../../packages/compat/konduit/test/echoing')).echoing({
    generation,
  });
  const { status, text } = await konduits[generation](path, mainOf(files), headers);
  return { status, text: status === 200 ? '' : text };
}

export async function checkpoint(index) {
  const { openCheckpoint } = await import('../../../packages/formats/src/tensorflow/checkpoint');
  await openCheckpoint(modelFiles('', { 'variables/variables.index': index }));
}

/** Runs a pipeline of the built package once, and aborts the run after `abortMs`. */
export async function run(given, inputs, { files = {}, options = {}, abortMs = undefined } = {}) {
  const { createPipeline } = await import('inferloom');
  const path = typeof given === 'string' ? given : written({ 'config.json': JSON.stringify(given), ...files });
  const pipeline = await createPipeline(path, { cache: false, ...options });
  try {
    if (abortMs) await pipeline.run(inputs, { signal: AbortSignal.timeout(abortMs) }).catch(() => {});
    return await pipeline.run(inputs);
  } finally {
    await pipeline.dispose();
  }
}

/** Fills a matcher's memory with the longest vectors. */
export async function vectors(count) {
  const { VectorTable } = await import('../../../packages/search/src/vector-table');
  const [table, vector] = [new VectorTable(8192), new Float32Array(8192).fill(1)];
  for (let key = 0; key < count; key++) table.set(key, vector);
}

/** Offers a stream's background this many frames of deferred work, which never ends. Gives how many it took. */
export async function deferred(frames) {
  const { BackgroundJobs } = await import('../../../packages/runtime/src/stream/background');
  const background = new BackgroundJobs();
  let taken = 0;
  for (let id = 0; id < frames; id++)
    void background.run({ keys: [id], captured: [] }, () => new Promise(() => taken++));
  return taken;
}

/** Opens a pipeline on a worker that never says that it is ready. */
export async function silentWorker() {
  const { openPipeline } = await import('../../../packages/runtime/src/handle/open-pipeline');
  const startWorker = () => ({ endpoint: new MessageChannel().port1, setBusy() {}, async terminate() {} });
  await openPipeline({}, {}, { base: import.meta.url, modules: [], startWorker });
}

/** Has Konduit's transform enlarge so many pictures of one pixel to a megapixel each. */
export async function enlarge(count) {
  const { transformImages } = await import('../../../packages/compat/konduit/src/steps/transform-images');
  const records = [[{ type: 'uint8', shape: [count, 1, 1, 1], data: new Uint8Array(count) }]];
  const transforms = [{ transform: 'ResizeImageTransform', newWidth: 1000, newHeight: 1000 }];
  await runStep(transformImages, { records }, { transforms });
}
