import { expect } from 'chai';
import { Matcher, nameFaces } from 'inferloom/gallery';

/** A tracked pipeline that starts early, and a stream of one portrait. Its embedder comes from `path` on `release`. */
async function startEarly({ createFaces, origin, reference, url, bytes }, path) {
  const id = crypto.randomUUID();
  const { detector, embedder } = reference.models;
  const models = { detector: url(detector), embedder: `${origin}/held/${id}/${path}/${embedder}` };
  const pipeline = await createFaces(undefined, { models, early: true, cache: false }, { track: true });
  const photo = await bytes('portrait.png');
  const frames = (function* () {
    for (;;) yield photo;
  })();
  const stream = pipeline.stream(frames, { everyFrame: true });
  return { pipeline, stream, photo, release: () => fetch(`${origin}/release/${id}`) };
}

async function until(stream, isWanted) {
  for (let frame = 0; frame < 3000; frame++) {
    const [face] = (await stream.next()).value.faces;
    if (isWanted(face)) return face;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  expect.fail('No such frame came.');
}

export const earlyCases = {
  async 'heavy: an early start gives boxes while the embedder downloads, and names follow'(runtime) {
    const [ada] = runtime.reference.faces.main['portrait.png'];
    const { pipeline, stream, photo, release } = await startEarly(runtime, 'fixtures');
    const named = nameFaces(stream, new Matcher({ space: ada.space }, [{ id: 1, name: 'Ada', ...ada }]));
    const settled = [];
    const [ready, run] = [pipeline.ready, pipeline.run({ image: photo })];
    for (const promise of [ready, run]) promise.then(() => settled.push(promise));

    let face;
    for (let frame = 0; frame < 8; frame++) {
      [face] = (await named.next()).value.faces;
      expect(face.box.x).to.be.closeTo(ada.box.x, 1);
      expect(face).to.include({ id: 1, embedding: null, match: null });
    }
    expect(settled).to.have.length(0);

    await release();
    expect(await until(named, ({ match }) => match)).to.nested.include({ id: 1, 'match.name': 'Ada' });
    await ready;
    expect((await run).faces[0].embedding).to.have.length(128);
    expect(pipeline.backend.models).to.have.keys('detector', 'embedder');
    await named.return();
  },

  async 'heavy: after an early start, a download that fails ends the stream with its error'(runtime) {
    const { pipeline, stream, release } = await startEarly(runtime, 'nowhere');
    expect((await stream.next()).value.faces).to.have.length(1);
    await release();
    const error = await runtime.expectError(
      until(stream, () => false),
      'download-failed',
      'embedder',
      '404',
    );
    await runtime.expectError(pipeline.ready, 'download-failed', error.reason);
  },
};
