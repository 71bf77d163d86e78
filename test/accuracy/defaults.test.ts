// The default models, through a mirror that holds their pinned files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { expect, test } from 'vitest';
import { cosine } from '../oracles/vision/tools';
import { run } from '../support/commands';
import { GraphBuilder } from '../support/graph-builder';
import { defaultMirror } from '../support/mirror';
import { BLAZEFACE, DATA, needs, ROOT } from '../support/paths';
import { threeFaces } from '../support/pictures';
import { scratchFolder } from '../support/scratch';
import { startServer } from '../support/serve';

const CREW = join(DATA, 'crews/groups/expedition-1.jpg');

test('npm start and the server run the default models, and agree with the compiler', async (context) => {
  needs(context, 'data');
  const mirror = await defaultMirror(scratchFolder(context));
  const { stdout } = await run(ROOT, 'npm', 'start', '--silent', '--', 'faces', CREW, '--mirror', mirror, '--json');
  const { faces: started } = JSON.parse(stdout).outputs;
  expect(started.map(({ space }) => space)).toEqual(['sface', 'sface', 'sface']);

  const server = await startServer(['-c', 'faces', '--mirror', mirror, '--workers', '1'], { cwd: ROOT });
  context.onTestFinished(() => server.stop());
  const request = { method: 'POST', headers: { 'Content-Type': 'image/jpeg' }, body: readFileSync(CREW) };
  const served = (await (await fetch(`${server.url}/pipelines/faces/run`, request)).json()).outputs.faces;

  const pipeline = await createPipeline(faces(), { mirror, backend: 'wasm', threads: 1 });
  context.onTestFinished(() => pipeline.dispose());
  expect(pipeline.backend.models.embedder.engine).toBe('compiled');
  const { faces: compiled } = await pipeline.run({ image: CREW });
  for (const others of [served, compiled]) {
    const isSame = started.map((a) => others.map((b) => cosine(a.embedding, b.embedding) > 0.98));
    expect(isSame).toEqual([0, 1, 2].map((row) => [0, 1, 2].map((column) => row === column)));
  }
});

/** An embedder of these shapes, which first takes its pixels through some arithmetic. */
function embedderOf(side, ...arithmetic) {
  const graph = new GraphBuilder();
  let x = graph.input('data', [1, 3, side, side]);
  for (const [op, term] of arithmetic) x = graph.op(op, [x, graph.constant(Float32Array.of(term))]);
  const means = graph.op('Flatten', [graph.op('GlobalAveragePool', [x])]);
  graph.output('fc1', graph.op('MatMul', [means, graph.constant(new Float32Array(384).fill(1), [3, 128])]), [1, 128]);
  return graph.finish().bytes;
}

test.for([
  ["SFace's shapes", embedderOf(112)],
  ["SFace's shapes that takes pixels of 0 to 1", embedderOf(112, ['Sub', 0.5], ['Div', 0.5])],
  ["dlib's shapes", embedderOf(150)],
])('M10: an embedder of %s is asked for its mean and scale', async ([, embedder]) => {
  await expect(createPipeline(faces({ detector: BLAZEFACE, embedder }))).rejects.toMatchObject({
    code: 'unsupported-model',
    remedy: expect.stringContaining('"mean" and "scale"'),
  });
});

test.for([
  ['is given them', embedderOf(112), { mean: 127.5, scale: 128 }],
  ['normalises in its graph', embedderOf(112, ['Sub', 127.5], ['Mul', 1 / 128]), undefined],
])('M10: one that %s runs', async ([, embedder, embed], context) => {
  const pipeline = await createPipeline(faces({ detector: BLAZEFACE, embedder, embed }));
  context.onTestFinished(() => pipeline.dispose());
  expect((await pipeline.run({ image: await threeFaces() })).faces).toHaveLength(3);
});
