import { expect, test, vi } from 'vitest';
import { seeded } from '../../../test/support/random';
import { headOf } from '../src/liveness/head';
import { createLivenessCheck } from '../src/liveness/index';
import { drawChallenges, readOptions } from '../src/liveness/options';
import { faceAt, HEAD, obedient, PAPER, play } from './liveness-support';
import { faceOf } from './support';

// These tests are of the order of events, so a crop only names its shape. parallax.test.ts measures real pixels.
vi.mock('../src/liveness/parallax', async (original) => ({
  ...(await original()),
  parallaxFrom:
    () =>
    ({ crop }) => ({ amount: crop.shape === 'head' ? 1 : 0, explained: 0.2 }),
}));

const SEEDS = [1, 2];

/** An obedient visitor, whose faces go through `change` once a challenge is done. */
function later(change) {
  const act = obedient();
  let since: number | undefined;
  return (state, time) => {
    if (state.done > 0) since ??= time;
    const [face] = act(state, time);
    return since === undefined ? [face] : change(face, time - since, state);
  };
}

test.for([
  ['at 5 frames a second', {}, 5],
  ['at 30', {}, 30],
  ['slowly', { speed: 10, reach: 35 }, 5],
  ['not far', { reach: 11 }, 10],
  ['quickly and far', { speed: 140, reach: 55 }, 5],
  ['with eyes that look part shut, and blinks shorter than a frame', { open: 0.4, blinkMs: 120 }, 5],
  ['with a leaning head', { roll: 0.5 }, 10],
  ['looking at a screen beside the camera', { home: 22, reach: 20 }, 10],
  ['turning from such a screen to the camera', { start: 22, speed: 30 }, 10],
])('someone who follows the prompts passes: %s', ([, manner, fps]) => {
  for (const seed of SEEDS) expect(play(obedient(manner), { fps, seed }).outcome).toBe('passed');
});

test.for([
  ['turns only as far as the camera', 22, 0],
  ['looks a little past it', 40, -5],
])('someone who starts beside the camera, %s and stays there passes', ([, reach, camera]) => {
  // The first turn is to their left with one of these numbers, and to their right with the other.
  for (const random of [() => 0.3, () => 0.7]) {
    const unheard = Array(6).fill(undefined);
    let [yaw, rest] = [22, 22];
    const act = ({ prompt, done }) => {
      unheard.push(prompt);
      const side = { 'turn-left': 1, 'turn-right': -1 }[unheard.shift()] ?? 0;
      const target = side ? (done ? camera : 22) + side * reach : rest;
      // The first turn away from the camera shows no depth, so they are called back before it counts.
      const crop = rest === 22 && yaw > 22 ? PAPER : HEAD;
      if (side < 0 || (!side && yaw > 22)) rest = camera;
      yaw += Math.max(-6, Math.min(6, target - yaw));
      return [faceAt({ yaw, who: 1, crop })];
    };
    expect(play(act, { random, turns: 2, blinks: 0, fps: 10 }).outcome).toBe('passed');
  }
});

test('a pass gives the face with its embedding, after a rest around each challenge', () => {
  const { face, prompts, states, done, total, progress } = play(obedient());
  expect(face).toMatchObject({ id: 1, ...faceOf(1), box: faceAt().box });
  expect([done, total, progress]).toEqual([5, 5, 1]);
  expect(prompts.filter((_, at) => at % 2 === 0)).toEqual(Array(6).fill('face-camera'));
  expect(prompts.filter((prompt) => prompt === 'blink')).toHaveLength(1);
  const steps = states.map((state) => state.progress);
  expect(steps).toEqual(steps.toSorted((a, b) => a - b));
  expect(new Set(steps).size).toBeGreaterThan(10);
});

test('orders are even, always have both sides, and come from crypto by default', () => {
  const settings = readOptions({ turns: 3, random: seeded(1) });
  const counts = new Map();
  for (let i = 0; i < 4800; i++) {
    const order = drawChallenges(settings).join();
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  // Six orders of turns, and four places for the blink.
  expect(counts.size).toBe(24);
  for (const [order, count] of counts) {
    expect(order).toMatch(/left.*right|right.*left/);
    expect(Math.abs(count - 200)).toBeLessThan(50);
  }
  const secure = vi.spyOn(crypto, 'getRandomValues');
  drawChallenges(readOptions({}));
  expect(secure).toHaveBeenCalledTimes(2);
  secure.mockRestore();
});

test("left and right are the person's own, in a mirrored frame too", () => {
  expect(play(obedient({ reach: -30 }), { mirrored: true }).outcome).toBe('passed');
  expect(play(obedient({ reach: -30 })).outcome).toBe('wrong-move');
  expect(play(obedient(), { mirrored: true }).outcome).toBe('wrong-move');
});

test('a turn without depth fails, even if some of its frames show depth by luck', () => {
  for (const lucky of [0, 300]) {
    const tryPrint = (reach) => {
      const act = obedient({ reach });
      const print = (state, time) => [{ ...act(state, time)[0], crop: time % 1200 < lucky ? HEAD : PAPER }];
      return play(print, { blinks: 0, fps: 5 });
    };
    expect(tryPrint(24)).toMatchObject({ reason: 'no-depth', face: null });
    // One that is called back from a far turn may run out of time first.
    expect(tryPrint(40)).toMatchObject({ reason: expect.stringMatching(/no-depth|timeout/), done: 0 });
  }
});

const viewOf = (who, ...flags) => ({ ...faceOf(who), quality: { flags } });

test.for([
  ['shows no depth', 27, { crop: PAPER }],
  ['has no mesh', 22, { mesh: null, expressions: null }],
  ['has no id', 22, { id: null, crop: PAPER }],
  ['is unlike itself', 45, { id: 2, ...viewOf(2, 'turned') }],
])('a head that turns until it %s is called back, and passes', ([, limit, change]) => {
  const act = obedient({ speed: 70, reach: 70 });
  const far = (state, time) => {
    const [face] = act(state, time);
    return [Math.abs(headOf(face, time).turn) >= limit ? { ...face, ...change } : { ...face, ...viewOf(1) }];
  };
  expect(play(far, { turns: 2, blinks: 0, fps: 10 }).outcome).toBe('passed');
});

test('doing everything in a loop fails, at any pace', () => {
  for (const period of [1500, 3000, 6000, 12_000]) {
    const loop = (_, time) => [
      faceAt({ yaw: 30 * Math.sin((2 * Math.PI * time) / period), shut: time % 700 < 200 ? 0.8 : 0, who: 1 }),
    ];
    for (const seed of SEEDS) expect(play(loop, { seed, fps: 10 }).outcome).toMatch(/wrong-move|timeout/);
  }
});

test('keeping still, winking, or keeping the eyes shut runs out of time', () => {
  const { reason, states } = play(() => [faceAt({ who: 1 })], { fps: 10, timeoutMs: 3000 });
  expect(reason).toBe('timeout');
  expect(states.filter(({ prompt }) => prompt && prompt !== 'face-camera')).toHaveLength(31);
  for (const eyes of [{ eyeBlinkLeft: 0 }, { eyeBlinkLeft: 0.8, eyeBlinkRight: 0.8 }]) {
    const act = obedient();
    const ended = play((...given) =>
      act(...given).map((face) => ({ ...face, expressions: { ...face.expressions, ...eyes } })),
    );
    expect([ended.reason, ended.prompts.at(-1)]).toEqual(['timeout', 'blink']);
  }
});

test.for([
  ['face-changed', 'a new id', (face) => [{ ...face, id: 2 }]],
  ['face-changed', "someone else's embedding", (face) => [{ ...face, ...viewOf(2) }]],
  ['face-changed', "someone else's blurred embeddings", (face) => [{ ...face, ...viewOf(2, 'blurred') }]],
  ['face-changed', "someone else's turned embeddings", (face) => [{ ...face, ...viewOf(2, 'turned') }]],
  ['passed', 'one poor view that does not match', (face, ms) => [ms ? face : { ...face, ...viewOf(2, 'turned') }]],
  ['passed', 'a new id with the same embedding', (face) => [{ ...face, id: 2, ...viewOf(1) }]],
  [
    'passed',
    'a good view that does not match, and then one that does',
    (face, ms) => [{ ...face, ...viewOf(ms ? 1 : 2) }],
  ],
  [
    'face-changed',
    'a good view that does not match, and no other',
    (face, ms) => [ms ? face : { ...face, ...viewOf(2) }],
  ],
  ['second-face', 'a second face', (face) => [face, faceAt({ id: 2, size: 100 })]],
  ['passed', 'a passer-by', (face) => [faceAt({ id: 2, size: 60, who: 2 }), face]],
  ['face-lost', 'no face', () => []],
  ['face-lost', 'no id', (face) => [{ ...face, id: null }]],
  ['face-lost', 'no mesh', (face) => [{ ...face, mesh: null, expressions: null }]],
  ['passed', 'a short gap', (face, ms) => (ms < 600 ? [] : [face])],
])('the check ends %s after %s', ([outcome, , change]) => {
  const ended = play(later(change));
  expect(ended.outcome).toBe(outcome);
  if (ended.face) expect(ended.face.embedding).toEqual(faceOf(1).embedding);
});

test('swapping photos of one person fails, whether or not the tracker notices', () => {
  for (const [fps, isNoticed] of [
    [5, true],
    [15, false],
  ]) {
    let shown = 0;
    const swap = ({ prompt }) => {
      const [before, yaw] = [shown, { 'turn-left': 28, 'turn-right': -28 }[prompt] ?? 0];
      shown = yaw;
      return [faceAt({ yaw, who: 1, id: isNoticed && yaw !== before ? null : 1 })];
    };
    expect(play(swap, { fps, blinks: 0 })).toMatchObject({ reason: 'face-lost', done: 0 });
  }
});

test('so does swapping photos that are only a small turn apart', () => {
  const swap = ({ prompt }) => [faceAt({ yaw: { 'turn-left': 12, 'turn-right': -12 }[prompt] ?? 0, who: 1 })];
  expect(play(swap, { fps: 5, blinks: 0 })).toMatchObject({ reason: 'timeout', done: 0 });
});

test('someone whose depth shows only in a full turn passes, however slowly they get there', () => {
  const act = obedient({ speed: 5 });
  const late = (state, time) =>
    act(state, time).map((face) => ({ ...face, crop: Math.abs(headOf(face, time).turn) < 18 ? PAPER : HEAD }));
  expect(play(late, { turns: 2, blinks: 0, fps: 10, timeoutMs: 10_000 }).outcome).toBe('passed');
});

test.for([0, 12, -12])('a head that stays turned from %d° is not at rest, so its way back is no turn', (home) => {
  // Facing the camera is always a rest, so this one turns past it.
  const act = obedient({ home, reach: home < 0 ? 24 : 12, speed: 30 });
  let held: unknown;
  const stays = (state, time) => {
    if (state.done === 0) held = act(state, time);
    return held;
  };
  const { reason, prompts } = play(stays, { blinks: 0 });
  expect([reason, prompts.length]).toEqual(['timeout', 3]);
});

test('someone who starts by looking aside may then rest facing the camera', () => {
  for (const home of [14, -14]) {
    const [aside, facing] = [obedient({ home, reach: 26 }), obedient({ reach: 26 })];
    const act = (state, time) => [aside(state, time), facing(state, time)][Math.min(1, state.done)];
    expect(play(act, { turns: 2, blinks: 0, fps: 10 }).outcome).toBe('passed');
  }
});

test('a smooth turn outlasts a break in the track, and one with a jump is asked for again', () => {
  for (const [change, prompts] of [
    [{ id: null }, 11],
    [faceAt({ id: null, yaw: 40 }), 13],
  ]) {
    let left = 1;
    const ended = play(
      later((face, _, { prompt }) => [/turn/.test(prompt) && left-- > 0 ? { ...face, ...change } : face]),
    );
    expect([ended.outcome, ended.prompts.length]).toEqual(['passed', prompts]);
  }
});

test('it waits, without failing, for one near and frontal face that has an embedding', () => {
  const check = createLivenessCheck();
  const frames = [
    [[], 'face-camera'],
    [[faceAt()], 'face-camera'],
    [[faceAt({ size: 50, who: 1 })], 'come-closer'],
    [[faceAt(), faceAt({ id: 2 })], 'one-person'],
    [[faceAt({ yaw: 30 })], 'face-camera'],
  ];
  for (const [at, [faces, prompt]] of frames.entries())
    expect(check.update(faces, at * 60_000)).toMatchObject({ status: 'waiting', prompt });
  expect(check.update([faceAt()], 300_000).status).toBe('running');
  // A hidden tab pauses a stream.
  expect(check.update([faceAt()], 303_000).reason).toBe('face-lost');
  expect(createLivenessCheck().update([{ ...faceAt(), views: [viewOf(1)] }]).status).toBe('running');
});

test('a result stays until a restart, which needs no new embedding', () => {
  const check = createLivenessCheck({ random: seeded(1) });
  const first = play(obedient(), { check });
  expect(check.update([], 100_000)).toBe(first.states.at(-1));
  check.restart();
  expect(check.state).toMatchObject({ status: 'waiting', done: 0, face: null });
  const second = play(obedient({ who: undefined }), { check });
  expect(second.face).toMatchObject(faceOf(1));
  expect(second.prompts).not.toEqual(first.prompts);
});

test('bad options and frames are refused', () => {
  const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });
  const bad = { turns: 1, blinks: 0.5, timeoutMs: Number.NaN, mirrored: 'yes', random: 1, turn: 3 };
  for (const [name, value] of Object.entries(bad))
    expect(() => createLivenessCheck({ [name]: value })).toThrow(refusal('invalid-options', `"${name}"`));
  expect(() => play(obedient(), { random: () => 1 })).toThrow(refusal('invalid-options', 'random()'));
  const check = createLivenessCheck();
  check.update([], 10);
  expect(() => check.update({ faces: [] })).toThrow(refusal('invalid-input', 'list'));
  const needs = {
    id: 'lacks "track',
    mesh: 'lacks "mesh',
    embedding: 'lacks an embedder',
    crop: 'lacks "each',
    box: 'box',
  };
  for (const [field, text] of Object.entries(needs))
    expect(() => check.update([{ ...faceAt(), [field]: undefined }])).toThrow(refusal('invalid-input', text));
  const crop = { width: 2, height: 2, data: new Uint8ClampedArray(16) };
  expect(() => check.update([faceAt({ crop })])).toThrow(refusal('invalid-input', 'not the one'));
  for (const time of [9, Number.NaN]) expect(() => check.update([], time)).toThrow(refusal('invalid-input', 'time'));
});
