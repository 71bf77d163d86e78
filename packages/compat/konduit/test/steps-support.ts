import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { afterAll, onTestFinished } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { DATA, PYTHON } from '../../../../test/support/paths';
import { configPlatform } from '../../../node/src/config-platform';
import { decodeImage } from '../../../node/src/worker/decode';
import { nodeCandidates } from '../../../node/src/worker/engines';
import { openConfig } from '../../../runtime/src/service/open-config';
import { WorkerPipeline } from '../../../runtime/src/service/worker-pipeline';
import { paintWithSharp } from '../../../vision/src/node/paint';
import { readVideo } from '../../../vision/src/node/video/read';
import { konduitPack } from '../src';
import { translateKonduit } from '../src/translate';
import { fromOutputs, toInputs } from '../src/values';

export const KONDUIT = join(DATA, 'konduit');
process.env.INFERLOOM_PYTHON = PYTHON;

const unguarded = (work) => work();
const platform = {
  ...configPlatform,
  // The platform's own painter needs a worker thread.
  packs: configPlatform.packs.map((pack) =>
    pack.lazySteps?.prefixes.includes('konduit.') ? konduitPack({ paint: paintWithSharp, readVideo }) : pack,
  ),
  candidates: nodeCandidates(unguarded),
  decodeImage: (source, admit, reduce) => decodeImage(source, admit, reduce, unguarded),
  nextTask: () => setImmediate(),
};

/** An ONNX model that gives back each input, as `NAME_out`. */
export function echo(inputs) {
  const graph = new GraphBuilder();
  for (const [name, [type, ...shape]] of Object.entries(inputs))
    graph.output(`${name}_out`, graph.op('Identity', [graph.input(name, shape, type)]), shape, type);
  return graph.finish().bytes;
}

export const seen = ({ type, shape, data }) => [type, shape, [...data]];
export const first = (...steps) => ({ serving: {}, steps });
export const second = (...steps) => ({ pipeline: { steps } });

/** A working folder that lasts as long as the test file. Pipelines run on this thread, which spares each a worker's start. */
export function workplace() {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-konduit-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const requestOf = (config, cwd = folder, options = {}) => ({
    config,
    base: pathToFileURL(`${cwd}/`).href,
    modules: [],
    options: { compile: false, threads: 1, ...options },
  });

  async function load(request) {
    const pipeline = await WorkerPipeline.load(request, platform, { post() {}, onOpen() {} });
    onTestFinished(() => pipeline.loaded.dispose());
    const run = async (inputs) => (await pipeline.run(inputs, undefined, new AbortController().signal)).outputs;
    return { run, ...pipeline.report() };
  }

  const host = (config, cwd?) => load({ ...requestOf(config, cwd), hosting: { maxBatch: 8, limits: {} } });

  return {
    folder,
    write(name, content) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content.constructor === Object ? JSON.stringify(content, null, 2) : content);
      return path;
    },
    translate: async (config, options = { draft: true }) =>
      translateKonduit(await openConfig(requestOf(config), configPlatform), options),
    open: (config, cwd?, options?) => load(requestOf(config, cwd, options)),
    host,
    /** As a server runs it: on records, or on a map of values. */
    async serve(config, cwd?) {
      const { run } = await host(config, cwd);
      return async (values) => fromOutputs(await run(toInputs(values))).values;
    },
  };
}
