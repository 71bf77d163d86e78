import { expect } from 'chai';
import { Matcher } from 'inferloom/gallery';
import { cosine, expectSameFaces } from '../helpers.js';

const LOSSLESS = { pixels: 0.05, similarity: 0.999 };

/** With each face that Node found in one photo enrolled alone, the faces of another match as Node's own do. */
function expectSameDecisions(found, expected, enrolled) {
  const names = new Set();
  for (const face of enrolled) {
    const matcher = new Matcher({ space: face.space }, [{ id: 1, name: 'Ada', ...face }]);
    for (const [index, each] of found.entries()) {
      const [ours, theirs] = [matcher.identify(each), matcher.identify(expected[index])];
      expect(ours?.name).to.equal(theirs?.name);
      if (ours) expect(ours.similarity).to.be.closeTo(theirs.similarity, 5e-4);
      names.add(ours?.name);
    }
  }
  expect([...names]).to.have.members(['Ada', undefined]);
}

export const faceCases = {
  async 'P25: a portrait gives the same face and the same decisions as in Node'({ createFaces, url, reference }) {
    const { faces } = await (await createFaces()).run({ image: url('portrait.png') });
    expectSameFaces(faces, reference.faces.main['portrait.png'], LOSSLESS, 'portrait');
    expectSameDecisions(faces, reference.faces.main['portrait.png'], reference.faces.main['group.png']);
    expect(faces[0].embedding).to.be.instanceOf(Float32Array).and.have.length(128);
    expect(Math.hypot(...faces[0].embedding)).to.be.closeTo(1, 1e-5);
  },

  async 'heavy: a group gives the same faces in the same order as in Node, with either detector'({
    createFaces,
    url,
    reference,
  }) {
    for (const [name, detector] of [['main'], ['blazeface', 'blazeface.json']]) {
      const pipeline = await createFaces(detector);
      const expected = reference.faces[name];
      expect(expected['group.png']).to.have.length(3);
      const { faces } = await pipeline.run({ image: url('group.png') });
      expectSameFaces(faces, expected['group.png'], LOSSLESS, name);
      if (name === 'main') expectSameDecisions(faces, expected['group.png'], expected['portrait.png']);
      expectSameFaces(
        (await pipeline.run({ image: url('group.jpg') })).faces,
        expected['group.jpg'],
        { pixels: 1, similarity: 0.99 },
        name,
      );
    }
  },

  async 'heavy: ONNX Runtime gives the same faces when the compiler is off'({ createFaces, url, reference, backend }) {
    const pipeline = await createFaces(undefined, { compile: false });
    expect(pipeline.backend.models.embedder.engine).to.equal(
      backend === 'cpu' ? 'onnxruntime-node' : 'onnxruntime-web',
    );
    expectSameFaces(
      (await pipeline.run({ image: url('group.png') })).faces,
      reference.faces.main['group.png'],
      LOSSLESS,
      'group',
    );
  },

  async 'heavy: a blank picture, a landscape and one pixel have no faces, and the embedder is not called'({
    createFaces,
    url,
  }) {
    const pipeline = await createFaces();
    for (const photo of ['blank.png', 'landscape.jpg', 'dot.png']) {
      let timings;
      const outputs = await pipeline.run({ image: url(photo) }, { onTimings: (given) => (timings = given) });
      expect(outputs, photo).to.deep.equal({ faces: [] });
      expect(timings.models.detector.calls).to.be.above(0);
      expect(timings.models.embedder.calls).to.equal(0);
    }
  },

  async 'heavy: twenty photos at once equal their one-at-a-time results'({ createFaces, url }) {
    const pipeline = await createFaces();
    const photos = ['portrait.png', 'group.png', 'blank.png', 'exif-6.jpg'];
    const alone = [];
    for (const photo of photos) alone.push(await pipeline.run({ image: url(photo) }));
    const together = await Promise.all(
      Array.from({ length: 20 }, (_, i) => pipeline.run({ image: url(photos[i % 4]) })),
    );
    for (const [i, outputs] of together.entries()) expect(outputs).to.deep.equal(alone[i % 4]);
  },

  async 'heavy: P16: all eight EXIF orientations give the upright face, as bytes and as a Blob'({
    createFaces,
    bytes,
    reference,
  }) {
    const pipeline = await createFaces();
    for (let orientation = 1; orientation <= 8; orientation++) {
      const file = await bytes(`exif-${orientation}.jpg`);
      for (const image of [file, new Blob([file])]) {
        const { faces } = await pipeline.run({ image });
        expectSameFaces(
          faces,
          reference.faces.main['portrait.png'],
          { pixels: 2, similarity: 0.99 },
          `orientation ${orientation}`,
        );
      }
    }
  },

  async 'heavy: a large JPEG is decoded at a reduced scale only where that gives the same results'({
    create,
    url,
    reference,
  }) {
    const { faces } = await import('inferloom/faces');
    const { detector, embedder } = reference.models;
    const config = faces({ detector: url(detector), embedder: url(embedder), maxPixels: 300_000, minScore: 0.75 });
    config.steps.small = { use: 'image.resize', with: { size: 40, filter: 'bicubic' }, in: { image: 'image' } };
    config.outputs.small = 'small.image';
    const [reduced, whole] = [
      await create(config),
      await create({ ...config, outputs: { ...config.outputs, image: 'image' } }),
    ];
    const expected = await whole.run({ image: url('large-1.jpg') });
    expect(expected.image.data).to.have.length(2401 * 1803 * 4);
    const canReduce = !globalThis.VideoFrame || 'rotation' in VideoFrame.prototype;
    const bySize = (found) => found.toSorted((a, b) => b.box.width - a.box.width);
    for (const photo of ['large-1.jpg', 'large-7.jpg']) {
      const found = await reduced.run({ image: url(photo) });
      expectSameFaces(bySize(found.faces), bySize(expected.faces), { pixels: 24, similarity: 0.99 }, photo);
      const differences = found.small.data.map((value, i) => Math.abs(value - expected.small.data[i]));
      // Some difference shows that it was reduced. An edge may move by 3 px, which is a twentieth of a pixel here.
      expect(Math.max(...differences), photo).to.be.within(canReduce ? 1 : 0, 13);
    }
  },

  async 'heavy: P17: each kind of PNG matches the original'({ createFaces, url, reference }) {
    const pipeline = await createFaces();
    const [{ embedding }] = reference.faces.main['portrait.png'];
    // With this embedder another person scores about 0.85, and another photo of the same one about 0.96.
    const least = {
      'rgba.png': 0.9999,
      '16-bit.png': 0.9999,
      'png.jpg': 0.9999,
      'transparent.png': 0.99,
      'palette.png': 0.99,
      'grey.png': 0.97,
    };
    for (const [kind, similarity] of Object.entries(least)) {
      const { faces } = await pipeline.run({ image: url(`portrait-${kind}`) });
      expect(faces, kind).to.have.length(1);
      expect(cosine(faces[0].embedding, embedding), kind).to.be.at.least(similarity);
    }
  },
};
