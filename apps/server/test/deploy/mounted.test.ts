import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { createPipeline } from 'inferloom';
import { faces, similarity } from 'inferloom/faces';
import { expect, onTestFinished, test } from 'vitest';
import { BLAZEFACE, DLIB, lacking, needs, otherRuntime, YUNET } from '../../../../test/support/paths';
import { threeFaces } from '../../../../test/support/pictures';

const models = { detector: lacking('data') ? BLAZEFACE : YUNET, embedder: DLIB };
const FLAGS = { deno: ['run', '--allow-all', '--no-lock'], bun: ['run'] };

test.for(['deno', 'bun'])(
  'the app, mounted in another on %s, finds the faces that Node does',
  async (name, context) => {
    needs(context, name, 'slow');
    const child = spawn(otherRuntime(name), [...FLAGS[name], 'mounted.js'], {
      cwd: import.meta.dirname,
      env: {
        ...process.env,
        FACE_MODELS: JSON.stringify(models),
        NO_COLOR: '1',
        DENO_NO_UPDATE_CHECK: '1',
        DO_NOT_TRACK: '1',
      },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exited = once(child, 'exit');
    const [port] = await Promise.race([
      once(child.stdout, 'data'),
      exited.then((end) => expect.fail(`It ended: ${end}`)),
    ]);
    const url = `http://127.0.0.1:${Number(port)}`;
    const headers = { authorization: 'Bearer secret' };
    const post = (body, more = headers) =>
      fetch(`${url}/ml/pipelines/faces/run`, { method: 'POST', headers: more, body });

    const image = await threeFaces();
    const pipeline = await createPipeline(faces(models));
    const { faces: expected } = await pipeline.run({ image });
    await pipeline.dispose();
    expect(expected.length).toBeGreaterThan(0);
    const form = new FormData();
    form.set('image', new Blob([image]));
    for (const answer of await Promise.all(
      [image, form, JSON.stringify({ image: image.toString('base64') })].map((body) => post(body)),
    )) {
      expect([answer.status, answer.headers.get('x-shop')]).toEqual([200, 'open']);
      const { faces: found } = (await answer.json()).outputs;
      const cosines = found.map(({ embedding }, i) => similarity(Float32Array.from(embedding), expected[i].embedding));
      expect(cosines).toEqual(expected.map(() => expect.closeTo(1, 4)));
    }

    expect([(await post(image, {})).status, (await post('no picture')).status]).toEqual([401, 400]);
    const gzip = { ...headers, 'content-encoding': 'gzip' };
    expect([(await post(Buffer.alloc(5e4), gzip)).status, (await post(gzipSync(image), gzip)).status]).toEqual([
      400, 200,
    ]);
    expect((await (await fetch(`${url}/ml/pipelines/faces`, { headers })).json()).backend.name).toBe(
      pipeline.backend.name,
    );
    expect((await fetch(`${url}/ml/v2/health/ready`)).status).toBe(200);
    expect(await (await fetch(url)).text()).toBe('The shop');
    child.kill();
    expect(await exited).toEqual([0, null]);
  },
);
