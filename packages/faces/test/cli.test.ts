import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { faces } from 'inferloom/faces';
import { openClusters } from 'inferloom/gallery';
import sharp from 'sharp';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { BLAZEFACE, CLI, DATA, DLIB, needs, YUNET } from '../../../test/support/paths';
import { threeFaces } from '../../../test/support/pictures';
import { PASSWORD, startPostgres } from '../../../test/support/postgres';
import { scratchFolder } from './support';

const folder = scratchFolder();
const modelsWith = (detector) => ['--model', `detector=${detector}`, '--model', `embedder=${DLIB}`];
const MODELS = modelsWith(BLAZEFACE);

function inferloom(...args) {
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd: folder }, (error, stdout, stderr) => {
      const lines = args.includes('--json') ? stdout.split('\n').filter(Boolean) : [];
      resolve({ status: error?.code ?? 0, stdout, stderr, lines: lines.map((line) => JSON.parse(line)) });
    }),
  );
}

function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

beforeAll(async () => {
  const group = await threeFaces();
  const portrait = await sharp(group).extract({ left: 328, top: 32, width: 160, height: 192 }).toBuffer();
  write(`people/${'Zoë'.normalize('NFD')}/one.png`, portrait);
  write('people/Nobody/blank.png', await sharp(portrait).linear(0, 128).toBuffer());
  write('people/Nobody/blurred.png', await sharp(portrait).blur(5).toBuffer());
  write('people/loose.png', portrait);
  const twins = sharp(portrait)
    .extend({ right: 160 })
    .composite([{ input: portrait, left: 160, top: 0 }]);
  write('people/Twins/both.png', await twins.toBuffer());
  write('photos/group.png', group);
  write('photos/portrait.jpg', await sharp(portrait).jpeg().toBuffer());
  write('photos/text.jpg', 'not a picture');
});

test('P15: enrol stores the good photos and says why not the rest, and run --gallery names just that person', async () => {
  const enrolled = await inferloom('enrol', 'people', '--gallery', 'new/g.json', '--json', ...MODELS);
  expect(enrolled.status).toBe(1);
  expect(enrolled.lines.map(({ name, error }) => name ?? `${error.code}: ${error.message}`)).toEqual([
    expect.stringContaining("nobody's folder"),
    expect.stringMatching(/^no-face/),
    expect.stringMatching(/^poor-face.*blurred/),
    expect.stringContaining('2 faces'),
    'Zoë',
  ]);
  const run = (...flags) => inferloom('run', 'faces', 'photos/group.png', '--gallery', ...flags, ...MODELS);
  const [json, table, mistyped] = await Promise.all([run('new/g.json', '--json'), run('new/g.json'), run('no.json')]);
  const found = json.lines[0].outputs.faces;
  expect(found.length).toBeGreaterThan(1);
  for (const { box, match } of found) {
    const isInPortrait = box.x > 328 && box.x + box.width < 488;
    expect(match).toEqual(isInPortrait ? { name: 'Zoë', similarity: expect.any(Number) } : null);
  }
  expect(table.stdout).toMatch(/name: Zoë, similarity: 0\.\d+/);
  expect(table.stdout).toContain('unknown');
  expect(table.stdout).not.toContain('%');
  expect([mistyped.status, existsSync(join(folder, 'no.json'))]).toEqual([1, false]);
  expect(mistyped.stderr).toContain('no.json does not exist');
});

test('cluster puts the same face in one group, and goes on after a bad file', async () => {
  const { status, lines } = await inferloom('cluster', 'photos', '--json', ...MODELS);
  const [group, portrait, text] = lines;
  expect([status, text.error.code, portrait.faces[0].cluster]).toEqual([1, 'invalid-image', 1]);
  expect(group.faces.map(({ cluster }) => cluster).sort()).toEqual(group.faces.map((_, i) => i + 1));
});

test('cluster --state embeds only new and changed photos, and forgets deleted ones', async () => {
  const [group, portrait] = ['group.png', 'portrait.jpg'].map((name) => readFileSync(join(folder, 'photos', name)));
  const run = async (...flags) => {
    const { lines, stderr } = await inferloom('cluster', 'album', '--state', 'state/faces.json', '--json', ...flags);
    expect(stderr).toBe('');
    return Object.fromEntries(lines.map(({ input, faces }) => [input, faces.map(({ cluster }) => cluster)]));
  };
  for (const name of ['a', 'b', 'c']) write(`album/${name}.jpg`, portrait);
  const first = await run(...MODELS);
  expect(first).toEqual({ 'album/a.jpg': [1], 'album/b.jpg': [1], 'album/c.jpg': [1] });
  expect(statSync(join(folder, 'state/faces.json')).mode & 0o077).toBe(0);
  // With nothing to embed, no model is loaded.
  expect(await run(...modelsWith('absent.onnx'))).toEqual(first);

  rmSync(join(folder, 'album/a.jpg'));
  write('album/c.jpg', group);
  const second = await run(...MODELS);
  expect([second['album/b.jpg'], second['album/c.jpg'].sort()]).toEqual([
    [1],
    second['album/c.jpg'].map((_, i) => i + 1),
  ]);
  const clusters = await openClusters({ saved: JSON.parse(readFileSync(join(folder, 'state/faces.json'), 'utf8')) });
  expect((await clusters.list())[0].faces).toEqual(['../album/b.jpg#0', expect.stringContaining('../album/c.jpg#')]);
  await clusters.close();

  const { status, stderr } = await inferloom('cluster', 'album', '--state', 'photos/text.jpg');
  expect([status > 0, readFileSync(join(folder, 'photos/text.jpg'), 'utf8')]).toEqual([true, 'not a picture']);
  expect(stderr).toContain('invalid-gallery');
});

test('F5, F6, F7: a face that is there twice is named once, clustered apart, and enrolled as one person', async () => {
  const portrait = readFileSync(join(folder, 'photos/portrait.jpg'));
  for (const name of ['Ada', 'Bob']) write(`same/${name}/one.jpg`, portrait);
  write('same/Ada/two.png', await sharp(portrait).modulate({ brightness: 0.9 }).png().toBuffer());
  const enrol = (...flags) => inferloom('enrol', 'same', '--gallery', 'same.json', '--json', ...flags, ...MODELS);
  const { status, lines } = await enrol();
  expect([status, ...lines.map(({ name, error }) => name ?? `${error.code}: ${error.message}`)]).toEqual([
    1,
    'Ada',
    'Ada',
    expect.stringMatching(/^face-taken.*"Ada".*--force/),
  ]);
  const [named, clustered] = await Promise.all([
    inferloom('run', 'faces', 'people/Twins/both.png', '--gallery', 'same.json', '--json', ...MODELS),
    inferloom('cluster', 'people/Twins/both.png', '--json', ...MODELS),
  ]);
  expect(named.lines[0].outputs.faces.map(({ match }) => match?.name).sort()).toEqual(['Ada', undefined]);
  expect(clustered.lines[0].faces.map(({ cluster }) => cluster)).toEqual([1, 2]);
  expect((await enrol('--force')).lines.map(({ name }) => name)).toEqual(['Ada', 'Ada', 'Bob']);
});

test('F7: a misfiled photo is refused, though its folder comes before that of its owner', async (context) => {
  needs(context, 'data');
  const portraitOf = (name) => readFileSync(join(DATA, 'crews/people', name, 'portrait.jpg'));
  write('misfiled/Altman/1.jpg', portraitOf('edward_lu'));
  write('misfiled/Altman/2.jpg', portraitOf('scott_altman'));
  write('misfiled/Lu/1.jpg', portraitOf('edward_lu'));
  const { lines } = await inferloom('enrol', 'misfiled', '--gallery', 'misfiled.json', '--json', ...modelsWith(YUNET));
  expect(Object.fromEntries(lines.map(({ input, name, error }) => [input, name ?? error.message]))).toEqual({
    'misfiled/Altman/1.jpg': expect.stringContaining('matches "Lu"'),
    'misfiled/Altman/2.jpg': 'Altman',
    'misfiled/Lu/1.jpg': 'Lu',
  });
});

test('five portraits name their five in the STS-106 crew photo, and the other two stay unknown', async (context) => {
  needs(context, 'data');
  const crew = ['daniel_burbank', 'edward_lu', 'richard_mastracchio', 'scott_altman', 'terrence_wilcutt'];
  for (const name of crew) cpSync(join(DATA, 'crews/people', name), join(folder, 'crew', name), { recursive: true });
  const flags = ['--gallery', 'crew.json', ...modelsWith(YUNET)];
  expect(await inferloom('enrol', 'crew', ...flags)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('5 people'),
  });
  const { lines } = await inferloom('run', 'faces', join(DATA, 'crews/groups/sts-106.jpg'), '--json', ...flags);
  const names = lines[0].outputs.faces.map(({ match }) => match?.name);
  expect(names.sort()).toEqual([...crew, undefined, undefined]);
});

test('enrol and copy take a database, and print no part of its URL', async (context) => {
  needs(context, 'postgres', 'slow');
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const [from, to] = [await postgres.createDatabase(), await postgres.createDatabase()];
  const enrolled = await inferloom('enrol', 'people', '--gallery', from, ...MODELS);
  expect(enrolled.stdout).toMatch(/^Enrolled 1 photo of 1 person/m);
  const copies = [await inferloom('gallery', 'copy', from, to), await inferloom('gallery', 'copy', from, to)];
  expect(copies).toMatchObject([
    { stdout: 'Copied 1 photo of 1 person.\n' },
    { stderr: expect.stringContaining('--merge') },
  ]);
  expect(JSON.stringify([enrolled, copies])).not.toContain(PASSWORD);
});

test('calibrate gives an unknown embedder thresholds that a gallery and cluster then use', async (context) => {
  needs(context, 'data', 'slow');
  const lfw = join(DATA, 'lfw/images');
  const people = readdirSync(lfw).sort();
  for (const name of people.slice(0, 60)) cpSync(join(lfw, name), join(folder, 'labelled', name), { recursive: true });
  cpSync(join(lfw, people[60]), join(folder, 'own', people[60]), { recursive: true });
  write('own.json', JSON.stringify(faces({ detector: YUNET, embedder: DLIB, embed: { colour: 'bgr' } })));
  const flags = ['--pipeline', 'own.json', '--gallery', 'own-gallery.json'];
  const run = () => inferloom('run', 'own.json', 'own', join(lfw, people[61]), ...flags.slice(2), '--json');

  await inferloom('enrol', 'own', ...flags);
  expect((await run()).lines[0].error.code).toBe('uncalibrated');
  const { status, stdout } = await inferloom('calibrate', 'labelled', ...flags, '--json');
  expect(status).toBe(0);
  const { lines } = await run();
  expect([lines[0], lines.at(-1)].map(({ outputs }) => outputs.faces[0].match?.name)).toEqual([people[60], undefined]);

  write('calibration.json', stdout);
  const cluster = (...more) => inferloom('cluster', 'own', '--pipeline', 'own.json', ...more);
  expect((await cluster()).stderr).toContain('uncalibrated');
  expect((await cluster('--calibration', 'calibration.json')).status).toBe(0);
});
