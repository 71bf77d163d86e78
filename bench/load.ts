// The peak memory of loading a 350 MB model on the compiler: in Node, and on a page's first and second visit. Linux only.
import { execFileSync } from 'node:child_process';
import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GraphBuilder } from '../test/support/graph-builder';
import { FIXTURES, ROOT } from '../test/support/paths';
import { printTable } from './table';
import { untilStored, withVisits } from './visits';

/** As many weights as ViT-B/16 has, in matrices of its sizes. */
const [WIDTH, HIDDEN, BLOCKS] = [768, 3072, 18];

function largeModel() {
  const graph = new GraphBuilder();
  const weights = new Float32Array(WIDTH * HIDDEN).map((_, index) => Math.sin(index) / WIDTH);
  let value = graph.input('x', ['n', WIDTH]);
  for (let block = 0; block < BLOCKS; block++) {
    const hidden = graph.op('Relu', [graph.op('MatMul', [value, graph.constant(weights, [WIDTH, HIDDEN])])]);
    value = graph.op('Add', [value, graph.op('MatMul', [hidden, graph.constant(weights, [HIDDEN, WIDTH])])]);
  }
  graph.output('y', value, ['n', WIDTH]);
  return graph.finish().bytes;
}

const configFor = (source) => ({
  inputs: { x: 'tensor' },
  models: { model: { source } },
  steps: { run: { use: 'model.run', with: { model: 'model' }, in: { input: 'x' } } },
  outputs: { y: 'run.output' },
});

/** It is sent as text to a page and to another process. */
async function loadAndRun({ createPipeline }, config) {
  const start = performance.now();
  const pipeline = await createPipeline(config, { backend: 'wasm', threads: 2 });
  await pipeline.run({ x: [Array(768).fill(1)] });
  const ms = performance.now() - start;
  if (pipeline.backend.models.model.engine !== 'compiled') throw new Error(pipeline.backend.reason);
  return ms;
}

const path = join(FIXTURES, 'large.onnx');
await writeFile(path, largeModel());
const size = (await stat(path)).size / 1e6;
const rows = [];
const note = (where, { ms, megabytes }) =>
  rows.push([where, Math.round(ms), Math.round(megabytes), `${(megabytes / size).toFixed(2)}×`]);

try {
  const script = `
    const ms = await (${loadAndRun})(await import('inferloom'), ${JSON.stringify(configFor(path))});
    const peak = /VmHWM:\\s*(\\d+)/.exec((await import('node:fs')).readFileSync('/proc/self/status', 'utf8'))[1];
    console.log(JSON.stringify({ ms, megabytes: peak * 1.024e-3 }));`;
  note('Node', JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { cwd: ROOT })));

  await withVisits(async (_, inPage) => {
    const given = JSON.stringify(configFor('/fixtures/large.onnx'));
    for (const visit of ['first', 'second']) {
      const result = await inPage(async (page) => {
        const ms = await page.evaluate(
          `import('/dist/web/index.js').then((library) => (${loadAndRun})(library, ${given}))`,
        );
        await untilStored(page, 1);
        return { ms };
      });
      note(`A page's ${visit} visit`, result);
    }
  });
} finally {
  await rm(path);
}
printTable([`A model of ${Math.round(size)} MB`, 'First result, ms', 'Peak memory, MB', 'Against the file'], rows);
