import { expect } from 'chai';
import { nameFaces, openGallery } from 'inferloom/gallery';
import { blur, openStage, personAt } from '../stage.js';

/** A tracked, named stream that is fed scene by scene, and a record of what it said of each person. */
async function rehearse(runtime, enrolled, play) {
  const [draw, pipeline] = await Promise.all([openStage(runtime), runtime.createFaces(undefined, {}, { track: true })]);
  const gallery = await openGallery(`${globalThis.process?.env.INFERLOOM_CACHE ?? ''}/${crypto.randomUUID()}.json`, {
    falseMatchRate: 0.001,
  });
  for (const person of enrolled)
    await gallery.enrol(person, (await pipeline.run({ image: draw({ [person]: [200, 100] }) })).faces);

  const record = {
    ids: { A: new Set(), B: new Set(), C: new Set() },
    names: { A: new Set(), B: new Set(), C: new Set() },
    events: [],
    embedded: 0,
    frames: 0,
  };
  /** Its picture, when it has one, is shown in the scene's place. */
  const shot = { picture: undefined, draw };
  let scene;
  const frames = (function* () {
    for (;;) yield shot.picture ?? draw(scene);
  })();
  const onTimings = ({ models }) => (record.embedded += models.embedder.items);
  const stream = nameFaces(pipeline.stream(frames, { everyFrame: true, onTimings }), gallery, {
    onNamed: ({ name }) => record.events.push(name),
  });

  async function show(next) {
    scene = next;
    const { faces } = (await stream.next()).value;
    record.frames++;
    for (const face of faces.filter(({ id }) => id !== null)) {
      record.ids[personAt(scene, face)]?.add(face.id);
      if (face.match) record.names[personAt(scene, face)]?.add(face.match.name);
    }
    return faces;
  }
  /** Holds a scene until everyone in it has been embedded three times. */
  async function settle(next) {
    for (;;) {
      const faces = await show(next);
      if (faces.length === Object.keys(next).length && faces.every(({ views }) => views.length >= 3)) return faces;
      expect(record.frames, 'frames shown').to.be.below(3000);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  try {
    await play({ show, settle, gallery, shot });
  } finally {
    await stream.return();
    await gallery.close();
  }
  const lists = (sets) => Object.fromEntries(Object.entries(sets).map(([person, set]) => [person, [...set]]));
  return { ...record, ids: lists(record.ids), names: lists(record.names) };
}

export const trackingCases = {
  async "heavy: P26: A leaves, C enters there and crosses B; B keeps its id, and C never gets A's"(runtime) {
    const { ids, names, events } = await rehearse(runtime, ['A', 'B'], async ({ show, settle }) => {
      await settle({ A: [20, 90], B: [360, 70] });
      await show({ B: [360, 70] });
      await settle({ C: [20, 90], B: [360, 70] });
      for (let step = 0; step <= 340; step += 17) await show({ B: [360 - step, 70], C: [20 + step, 90] });
      await settle({ B: [20, 70], C: [360, 90] });
    });
    expect(Object.values(ids).map(({ length }) => length)).to.deep.equal([1, 1, 1]);
    expect(new Set(Object.values(ids).flat()).size).to.equal(3);
    expect(names).to.deep.equal({ A: ['A'], B: ['B'], C: [] });
    expect(events.toSorted()).to.deep.equal(['A', 'B']);
  },

  async "heavy: someone who takes another's place between two frames takes neither id nor name"(runtime) {
    const { ids, names } = await rehearse(runtime, ['A'], async ({ settle }) => {
      for (const person of ['A', 'B', 'C']) await settle({ [person]: [200, 80] });
    });
    expect([ids, names]).to.deep.equal([
      { A: [1], B: [2], C: [3] },
      { A: ['A'], B: [], C: [] },
    ]);
  },

  async 'heavy: an id lasts through a short occlusion, and a face is not embedded on each frame'(runtime) {
    const { ids, events, embedded, frames } = await rehearse(runtime, ['B'], async ({ show, settle }) => {
      await settle({ B: [100, 80] });
      for (let x = 100; x < 220; x += 3) await show({ B: [x, 80] });
      for (let hidden = 0; hidden < 12; hidden++) expect(await show({})).to.deep.equal([]);
      const [back] = await settle({ B: [300, 60] });
      expect(back.match.name).to.equal('B');
    });
    expect([ids.B, events]).to.deep.equal([[1], ['B']]);
    expect(frames).to.be.above(55);
    expect(embedded).to.be.within(4, 9);
  },

  async 'heavy: a face that dissolves into another loses its id and its name'(runtime) {
    await rehearse(runtime, ['A'], async ({ show, settle, shot }) => {
      const [from, to] = [{ A: [200, 80] }, { B: [190, 82] }];
      const [before] = await settle(from);
      const [first, second] = [from, to].map(shot.draw);
      for (let mix = 0; mix < 1; mix += 0.05) {
        shot.picture = { ...first, data: first.data.map((value, i) => value + mix * (second.data[i] - value)) };
        await show(from);
      }
      shot.picture = undefined;
      for (let frame = 0; ; frame++) {
        const [{ id, match }] = await show(to);
        if (id !== null && id !== before.id) return expect([before.match.name, match]).to.deep.equal(['A', null]);
        expect(frame).to.be.below(100);
        await new Promise((resolve) => setTimeout(resolve, 30));
      }
    });
  },

  async 'heavy: a face that comes into focus is embedded again'(runtime) {
    await rehearse(runtime, [], async ({ show, settle, shot }) => {
      const scene = { B: [200, 80] };
      const flagsOf = ([{ views }]) => views.at(-1)?.quality.flags ?? ['none yet'];
      shot.picture = blur(shot.draw(scene));
      expect(flagsOf(await settle(scene))).to.deep.equal(['blurred']);
      shot.picture = undefined;
      // Well before the views would be renewed for their age.
      for (let frame = 0; flagsOf(await show(scene)).length > 0; frame++) {
        expect(frame).to.be.below(100);
        await new Promise((resolve) => setTimeout(resolve, 30));
      }
    });
  },

  async 'heavy: a face in view is named from its own views, and follows the gallery'(runtime) {
    const { events } = await rehearse(runtime, [], async ({ show, settle, gallery }) => {
      const scene = { C: [200, 80] };
      const [face] = await settle(scene);
      expect(face.match).to.equal(null);
      await gallery.enrol('Cleo', face.views);
      expect((await show(scene))[0].match.name).to.equal('Cleo');
      await gallery.remove('Cleo');
      expect((await show(scene))[0]).to.include({ id: face.id, match: null });
    });
    expect(events).to.deep.equal(['Cleo']);
  },
};
