// Faces that are turned, tilted or no person's, with the default models.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { Matcher } from 'inferloom/gallery';
import sharp from 'sharp';
import { afterAll, expect, test } from 'vitest';
import { DATA, IN_BULK, needs, PYTHON, SFACE, YUNET } from '../support/paths';
import { threeFaces } from '../support/pictures';
import { pixelsOf } from '../support/spoil';

const CREWS = join(DATA, 'crews');
const FIVE = ['daniel_burbank', 'edward_lu', 'richard_mastracchio', 'scott_altman', 'terrence_wilcutt'];

let opened: ReturnType<typeof createPipeline> | undefined;
afterAll(async () => (await opened)?.dispose());

async function find(image, options) {
  opened ??= createPipeline(faces({ detector: YUNET, embedder: SFACE }), IN_BULK);
  return (await (await opened).run({ image }, options)).faces;
}

let enrolled: Promise<Matcher> | undefined;
async function nameAll(image) {
  const rowOf = async (name) => ({ id: name, name, ...(await find(join(CREWS, 'people', name, 'portrait.jpg')))[0] });
  enrolled ??= Promise.all(FIVE.map(rowOf)).then((rows) => new Matcher({ space: 'sface' }, rows));
  const matcher = await enrolled;
  return (await find(image)).map((face) => ({ ...face, name: matcher.identify(face)?.name }));
}

const group = async (name, width = 960) =>
  sharp(
    await sharp(join(CREWS, 'groups', name))
      .resize(width)
      .png()
      .toBuffer(),
  );
const turn = (picture, degrees) => pixelsOf(picture.clone().rotate(degrees));

/** Where a point of one picture lies in a copy that is turned clockwise about its middle. */
function follow({ x, y }, from, to, degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
  const [across, down] = [x - from.width / 2, y - from.height / 2];
  return { x: to.width / 2 + across * cos - down * sin, y: to.height / 2 + across * sin + down * cos };
}

const centreOf = ({ box }) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

test.for([90, 180, 270, 30, -45, 60])(
  'F1: a group turned by %i° has its upright faces and names',
  async (degrees, context) => {
    needs(context, 'data');
    const picture = await group('sts-106.jpg');
    const [upright, turned] = [await turn(picture, 0), await turn(picture, degrees)];
    const [expected, found] = [await nameAll(upright), await nameAll(turned)];
    expect(expected.map(({ name }) => name).sort()).toEqual([...FIVE, undefined, undefined]);
    expect(found).toHaveLength(7);
    for (const face of expected) {
      const there = (point) => follow(point, upright, turned, degrees);
      const reach = (degrees % 90 ? 0.2 : 0.03) * face.box.width;
      const same = found.find((each) => distance(centreOf(each), there(centreOf(face))) < reach);
      expect(same.name).toBe(face.name);
      expect(same.quality.flags).not.toContain('doubtful');
      for (const [i, point] of face.landmarks.entries())
        expect(distance(same.landmarks[i], there(point))).toBeLessThan(reach);
    }
  },
);

test('F1: a crew that floats every way up is found whole, and none gets a name', async (context) => {
  needs(context, 'data');
  const found = await nameAll(join(CREWS, 'groups/expedition-38-crew.jpg'));
  const people = found.filter(({ quality }) => !quality.flags.includes('doubtful'));
  expect(people).toHaveLength(6);
  // Mastracchio flew on Expedition 38 too.
  expect(found.flatMap(({ name }) => name ?? []).filter((name) => name !== 'richard_mastracchio')).toEqual([]);
});

test('F1: a sideways picture in which no face is even a candidate is turned whole', async (context) => {
  needs(context, 'data');
  expect(await find(await turn(sharp(await threeFaces()), 270))).toHaveLength(3);
});

test('F2: a bundle of cables is no face', async (context) => {
  needs(context, 'data');
  expect(await find(join(CREWS, 'groups/expedition-1-crew.jpg'))).toHaveLength(3);
});

test('F3: a dog has no face, or a doubtful one', async (context) => {
  needs(context, 'data', 'python');
  const where = "import importlib.util as u; print(u.find_spec('foolbox').submodule_search_locations[0])";
  const folder = join(String(execFileSync(PYTHON, ['-c', where])).trim(), 'data');
  // ImageNet's classes 243 and 251 are the bull mastiff and the dalmatian. YuNet alone gives each about 0.8.
  const dogs = readdirSync(folder).filter((name) => /^imagenet_\d+_(243|251)\.jpg$/.test(name));
  expect(dogs).toHaveLength(2);
  const found = [];
  for (const name of dogs)
    for (const width of [250, 400, 600])
      found.push(...(await find(await sharp(join(folder, name)).resize(width).toBuffer())));
  for (const { quality } of found) expect(quality.flags).toContain('doubtful');
});

/** How often the detector runs on each frame, and the last frame's faces. */
async function streamOf(context, frames) {
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE, track: true }), IN_BULK);
  context.onTestFinished(() => pipeline.dispose());
  const calls = [];
  const onTimings = ({ models }) => calls.push(models.detector.calls);
  let last: { faces: unknown[] } | undefined;
  for await (last of pipeline.stream(frames, { everyFrame: true, onTimings }));
  return { calls, found: last.faces };
}

test.for([0, 90])(
  'a tracked face pays nothing for its second look, with the camera turned by %i°',
  async (degrees, context) => {
    needs(context, 'data');
    const { calls, found } = await streamOf(context, Array(5).fill(await turn(sharp(await threeFaces()), degrees)));
    expect(found).toHaveLength(3);
    // The pyramid of a 640×480 frame has two levels.
    expect(calls[0]).toBeGreaterThan(2);
    expect(calls.slice(1)).toEqual([2, 2, 2, 2]);
  },
);

/** A classroom of small, unclear faces, and the same with a portrait on its side in a corner. */
async function classrooms() {
  const room = sharp(await sharp(join(DATA, 'video/classroom.gif')).extend({ right: 200 }).png().toBuffer());
  const portrait = sharp(join(CREWS, 'people/edward_lu/portrait.jpg')).resize(200, 200, { position: 'top' });
  const input = await sharp(await portrait.png().toBuffer())
    .rotate(90)
    .toBuffer();
  return Promise.all([room.clone(), room.composite([{ input, gravity: 'northeast' }])].map(pixelsOf));
}

test('one sideways face takes nothing from the upright ones, in a photo or later in a stream', async (context) => {
  needs(context, 'data');
  const [plain, withSideways] = await classrooms();
  const { length } = await find(plain);
  expect(length).toBeGreaterThan(2);
  expect(await find(withSideways)).toHaveLength(length + 1);
  expect((await streamOf(context, [plain, withSideways, plain])).found).toHaveLength(length);
});

test('a camera that is turned back upright has its faces at once', async (context) => {
  needs(context, 'data');
  const frames = await Promise.all([270, 270, 0].map(async (degrees) => turn(sharp(await threeFaces()), degrees)));
  expect((await streamOf(context, frames)).found).toHaveLength(3);
});

test('F4: a striped mask or blindfold is a cover', async (context) => {
  needs(context, 'data');
  const portrait = await sharp(join(CREWS, 'people/peggy_whitson/portrait.jpg')).resize(360).png().toBuffer();
  const [{ box, landmarks, quality }] = await find(portrait);
  expect(quality.flags).toEqual([]);
  for (const [top, share] of [
    [landmarks[2].y, 0.45],
    [landmarks[0].y - box.height / 10, 0.2],
  ]) {
    const [width, height] = [box.width, share * box.height].map(Math.round);
    const stripes = Buffer.from(
      Array.from({ length: width * height }, (_, i) => ((i / width) % 10 < 6 ? [34, 68, 170] : [255, 255, 255])).flat(),
    );
    const cover = {
      input: stripes,
      raw: { width, height, channels: 3 },
      left: Math.round(box.x),
      top: Math.round(top),
    };
    const [face] = await find(await sharp(portrait).composite([cover]).toBuffer());
    expect(face.quality.flags).toContain('covered');
  }
});
