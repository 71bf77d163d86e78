// The face mesh and a user's step for each face, through a server and the command.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { expect, test } from 'vitest';
import { run } from '../../support/commands';
import { CLI, DATA, FACE_TASK, needs, ROOT, SFACE, YUNET } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { startServer } from '../../support/serve';

const PHOTO = join(DATA, 'crews/people/yuri_gidzenko/portrait.jpg');
const MODELS = { detector: YUNET, embedder: false, mesh: FACE_TASK } as const;

async function open(context, config, options = {}) {
  const pipeline = await createPipeline(config, { threads: 1, ...options });
  context.onTestFinished(() => pipeline.dispose());
  return pipeline;
}

test('a server, an offloaded step and the command give the same mesh', async (context) => {
  needs(context, 'data', 'slow');
  const [cwd, config] = [scratchFolder(context), faces(MODELS)];
  const [face] = (await (await open(context, config)).run({ image: PHOTO })).faces;
  expect(face.mesh).toHaveLength(478);
  writeFileSync(join(cwd, 'mesh.json'), JSON.stringify(config));
  const server = await startServer(['-c', 'mesh.json', '--workers', '1', '--threads', '1'], { cwd });
  context.onTestFinished(() => server.stop());

  const post = async (path, body) => (await fetch(server.url + path, { method: 'POST', body })).json();
  expect((await post('/pipelines/faces/run', readFileSync(PHOTO))).outputs.faces).toEqual([face]);
  const input = { name: 'image', datatype: 'BYTES', shape: [1], data: [{ b64: readFileSync(PHOTO, 'base64') }] };
  const { outputs } = await post('/v2/models/faces/infer', JSON.stringify({ inputs: [input] }));
  const shapes = Object.fromEntries(outputs.map(({ name, shape }) => [name, shape]));
  expect(shapes).toMatchObject({ 'faces.mesh': [1], 'faces.pose.matrix': [1, 16], 'faces.pose.yaw': [1] });

  const offloading = await open(context, config, { server: { url: server.url }, runOn: { mesh: 'server' } });
  expect((await offloading.run({ image: PHOTO })).faces).toEqual([face]);
  expect(Object.keys(offloading.backend.models)).toEqual(['detector']);

  const flags = ['--option', 'mesh=true', '--option', 'embedder=false', '--threads', '1'];
  const swaps = ['--model', `detector=${YUNET}`, '--model', `mesh=${FACE_TASK}`];
  const { stdout } = await run(cwd, process.execPath, CLI, 'run', 'faces', PHOTO, ...flags, ...swaps);
  expect(stdout).toContain(`yaw ${Math.round(face.pose.yaw)}°`);
  expect(stdout).toContain('478 points');
});

test("a user's step runs for each tracked face on every frame, and may read its id and pose", async (context) => {
  needs(context, 'data', 'slow');
  const module = join(scratchFolder(context), 'steps.mjs');
  writeFileSync(
    module,
    `import { defineStep, serveSteps } from '${pathToFileURL(join(ROOT, 'dist/node/worker.js'))}';
    const inputs = { id: 'number', yaw: 'number', image: 'image' };
    const run = ({ id, yaw, image }, { stream }) => ({ note: [stream.frame, id, yaw, image.width].join() });
    serveSteps([defineStep({ name: 'note', inputs, outputs: { note: 'string' }, run })]);`,
  );
  const each = (flow, { id, pose }, image) => ({
    note: flow.step('note', 'note', { in: { id, yaw: pose.yaw, image } }).note,
  });
  const config = faces({ ...MODELS, embedder: SFACE, track: true, each });
  const pipeline = await open(context, config, { worker: pathToFileURL(module) });
  let frame = 0;
  for await (const { faces: found } of pipeline.stream([PHOTO, PHOTO, PHOTO], { everyFrame: true }))
    expect(found).toMatchObject([{ id: 1, note: `${frame++},1,${found[0].pose.yaw},220` }]);
  expect(frame).toBe(3);
});
