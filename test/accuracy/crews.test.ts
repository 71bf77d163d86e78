import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { cluster, openGallery } from 'inferloom/gallery';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { expectError, scratchFolder } from '../../packages/faces/test/support';
import { DATA, IN_BULK, needs, SFACE, YUNET } from '../support/paths';

const folder = scratchFolder();
const crews = (path) => join(DATA, 'crews', path);

async function finder(context) {
  needs(context, 'data');
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE }), IN_BULK);
  onTestFinished(() => pipeline.dispose());
  return async (image) => (await pipeline.run({ image })).faces;
}

test("F5, F7: Lu is refused under Altman's name, and is named once in a picture that has him twice", async (context) => {
  const find = await finder(context);
  const gallery = await openGallery(join(folder, 'crew.json'));
  onTestFinished(() => gallery.close());
  const portraitOf = async (name) => (await find(crews(`people/${name}/portrait.jpg`)))[0];
  const lu = await portraitOf('edward_lu');
  await Promise.all([gallery.enrol('Lu', lu), gallery.enrol('Altman', await portraitOf('scott_altman'))]);
  const crew = await find(crews('groups/sts-106.jpg'));
  const inCrew = crew.find((face) => gallery.identify(face)?.name === 'Lu');
  expect(gallery.identifyAll([inCrew, lu])).toEqual([null, { name: 'Lu', similarity: 1 }]);
  for (const face of [lu, inCrew]) await expectError(() => gallery.enrol('Altman', face), 'face-taken', '"Lu"');
});

test('F6: in group photos and their 20 px copies, no cluster has two people of one photo', async (context) => {
  const find = await finder(context);
  const all = [];
  for (const photo of ['sts-106', 'expedition-38-crew', 'sts-131-and-expedition-23-group-portrait']) {
    const path = crews(`groups/${photo}.jpg`);
    const [found, { width }] = [await find(path), await sharp(path).metadata()];
    const scale = 20 / found[0].quality.size;
    const copy = sharp(path).resize(Math.round(width * scale));
    // A small face is the person in whose box its middle lies.
    const whoIs = ({ box }) => {
      const [x, y] = [(box.x + box.width / 2) / scale, (box.y + box.height / 2) / scale];
      return found.findIndex(({ box: b }) => x > b.x && x < b.x + b.width && y > b.y && y < b.y + b.height);
    };
    const small = await find(await copy.png().toBuffer());
    all.push(...found.map((face, who) => ({ ...face, photo, who, file: photo })));
    all.push(...small.map((face) => ({ ...face, photo, who: whoIs(face), file: `small ${photo}` })));
  }
  const groups = cluster(all);
  const count = (group, keyOf) => new Set(group.map(keyOf)).size;
  for (const group of groups) {
    expect(count(group, ({ file }) => file)).toBe(group.length);
    expect(count(group, ({ photo, who }) => photo + who)).toBe(count(group, ({ photo }) => photo));
  }
  // Mastracchio flew with all three crews.
  expect(count(groups[0], ({ photo }) => photo)).toBe(3);
});
