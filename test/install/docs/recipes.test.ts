import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { DATA, FACE_TASK, groupPhoto, LANDSCAPE, needs, ROOT, SELFIE, SFACE, YUNET } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { startServer } from '../../support/serve';
import { openRecipe, startHub } from './recipe';

const crews = (path) => join(DATA, 'crews', path);
/** Shepherd, Gidzenko and Krikalev. */
const CREW = crews('groups/expedition-1-crew.jpg');
const DETECTOR_AND_PHOTO = { 'model.onnx': join(DATA, 'models/ultraface-RFB-320.onnx'), 'crew.jpg': CREW };

async function hubFor(context) {
  const hub = await startHub();
  context.onTestFinished(hub.close);
  return hub;
}

/** A line of "…" on the page stands for any lines. */
async function expectAsPrinted({ run, printed }) {
  const output = await run();
  if (!printed.includes('…\n')) expect(output).toBe(printed);
  else for (const part of printed.split('…\n')) expect(output).toContain(part);
}

test('sort a photo folder by person', async (context) => {
  needs(context, 'data');
  const folder = scratchFolder(context);
  const given = {
    'photos/crew.jpg': CREW,
    'photos/krikalev.jpg': crews('people/sergei_krikalev/portrait.jpg'),
    'photos/shepherd.jpg': crews('people/william_shepherd/portrait.jpg'),
    'photos/whitson-1.jpg': crews('people/peggy_whitson/portrait.jpg'),
    'photos/whitson-2.jpg': crews('people/peggy_whitson/candid.jpg'),
    'photos/notes.txt': join(ROOT, 'LICENSE'),
  };
  const { sessions } = openRecipe('sort-photos', folder, { given, hub: await hubFor(context) });
  await expectAsPrinted(sessions[0]);
  const sorted = readdirSync(join(folder, 'sorted')).map((name) => readdirSync(join(folder, 'sorted', name)).join());
  expect(sorted.sort()).toEqual(['crew.jpg,krikalev.jpg', 'crew.jpg,shepherd.jpg', 'whitson-1.jpg,whitson-2.jpg']);
});

test('name the people in photos', async (context) => {
  needs(context, 'data');
  const given = {
    'crew.jpg': CREW,
    'people/Krikalev/portrait.jpg': crews('people/sergei_krikalev/portrait.jpg'),
    'people/Shepherd/portrait.jpg': crews('people/william_shepherd/portrait.jpg'),
  };
  const { sessions } = openRecipe('name-photos', scratchFolder(context), { given, hub: await hubFor(context) });
  for (const session of sessions) await expectAsPrinted(session);
});

const orSkip = (context) => (error) => {
  if (error.message.includes('download-failed')) context.skip('needs the hub');
  throw error;
};

test.for(['embed-text', 'classify-text', 'rerank'])('%s', async (name, context) => {
  await expectAsPrinted(openRecipe(name, scratchFolder(context)).sessions[0]).catch(orSkip(context));
});

test('search photos by words or by example', { timeout: 600_000 }, async (context) => {
  needs(context, 'data');
  const given = {
    'photos/alps.jpg': LANDSCAPE,
    'photos/party.jpg': groupPhoto(1),
    'photos/crew.jpg': CREW,
    'other-crew.jpg': crews('groups/sts-106.jpg'),
  };
  await expectAsPrinted(openRecipe('search-photos', scratchFolder(context), { given }).sessions[0]).catch(
    orSkip(context),
  );
});

test('check portraits with the face mesh', async (context) => {
  needs(context, 'data');
  const folder = scratchFolder(context);
  const given = {
    'photos/alps.jpg': LANDSCAPE,
    'photos/krikalev.jpg': crews('people/sergei_krikalev/portrait.jpg'),
    'photos/herrington.jpg': crews('people/john_herrington/candid.jpg'),
    'photos/walheim.jpg': crews('people/rex_walheim/candid.jpg'),
    'face_landmarker.task': FACE_TASK,
  };
  // The default is on Google's server.
  const edit = (code) => code.replace(/(mesh: |mesh=)true/, "$1'./face_landmarker.task'");
  const { sessions, shell, codeIn } = openRecipe('face-mesh', folder, { given, hub: await hubFor(context), edit });
  await expectAsPrinted(sessions[0]);
  await shell(codeIn('sh')[0]);
  expect(readdirSync(join(folder, 'drawn'))).toHaveLength(4);
});

test('run your own model', async (context) => {
  needs(context, 'data');
  const [inspect, detect] = openRecipe('own-model', scratchFolder(context), { given: DETECTOR_AND_PHOTO }).sessions;
  await expectAsPrinted(inspect);
  await expectAsPrinted(detect);
});

test('find out why a model gives nonsense', async (context) => {
  needs(context, 'data');
  const { sessions, codeIn, shell } = openRecipe('debug-model', scratchFolder(context), { given: DETECTOR_AND_PHOTO });
  for (const command of codeIn('sh')) await shell(command);
  expect(await shell('grep -A1 saw trace/trace.html')).toContain('0 to 253');
  await expectAsPrinted(sessions[0]);
});

describe('the picture presets', () => {
  const given = {
    'crew.jpg': CREW,
    'other-crew.jpg': crews('groups/sts-106.jpg'),
    'portrait.jpg': crews('people/william_shepherd/portrait.jpg'),
    'alps.jpg': LANDSCAPE,
  };

  // The pages print what transformers gives for these photos.
  test.for(['classify', 'detect', 'embed-image'])('%s', { timeout: 600_000 }, async (name, context) => {
    needs(context, 'data');
    await expectAsPrinted(openRecipe(name, scratchFolder(context), { given }).sessions[0]).catch(orSkip(context));
  });

  test('segment', async (context) => {
    needs(context, 'data');
    const folder = scratchFolder(context);
    const edit = (code) => code.replace('segment()', `segment({ segmenter: ${JSON.stringify(SELFIE)} })`);
    const { sessions } = openRecipe('segment', folder, { given, edit });
    symlinkSync(join(ROOT, 'node_modules/sharp'), join(folder, 'node_modules/sharp'));
    await expectAsPrinted(sessions[0]);
    const { data, info } = await sharp(join(folder, 'cutout.png'))
      .extractChannel('alpha')
      .raw()
      .toBuffer({ resolveWithObject: true });
    const middle = (info.height >> 1) * info.width + (info.width >> 1);
    expect([data[0], data[middle]]).toEqual([0, 255]);
  });
});

test('offload to a server', async (context) => {
  needs(context, 'data');
  const [serverFolder, hub] = [scratchFolder(context), await hubFor(context)];
  const [script] = openRecipe('offload', serverFolder).codeIn('sh');
  const [, variable, token, flags] = /^export (\w+)=(\S+)\nnpx inferloom serve (.*)\n$/.exec(script);
  const env = { [variable]: token, HF_ENDPOINT: hub.url, INFERLOOM_CACHE: 'cache' };
  const server = await startServer(flags.replace('8080', '0').split(' '), { cwd: serverFolder, env });
  context.onTestFinished(() => server.stop());

  const edit = (code) => code.replace('http://127.0.0.1:8080', server.url);
  const { sessions } = openRecipe('offload', scratchFolder(context), { given: { 'crew.jpg': CREW }, hub, edit });
  const byServer = hub.downloads.length;
  await expectAsPrinted(sessions[0]);
  expect(hub.downloads.slice(byServer)).toEqual([YUNET]);

  await server.stop();
  await expectAsPrinted(sessions[1]);
  expect(hub.downloads.slice(byServer)).toEqual([YUNET, SFACE]);
});
