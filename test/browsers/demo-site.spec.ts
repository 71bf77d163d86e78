import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import sirv from 'sirv';
import { drop, faceNamed, giveName } from '../../demo/test/drive';
import { picture, SCENES } from '../../demo/test/scenes';
import { run } from '../support/commands';
import { FACE_MODELS } from '../support/fixtures';
import { defaultMirror } from '../support/mirror';
import { CLI, lacking, ROOT } from '../support/paths';

test('the static build of the demo works under a path, with its own headers and models', async ({ page }, info) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  const [mirror, site] = [info.outputPath('mirror'), info.outputPath('www/shows/demo')];
  // With the evaluation data, it runs the default models.
  const models = Object.entries(lacking('data') ? FACE_MODELS : {}).map(
    ([name, file]) => `--model=${name}=${process.env.PLAIN_ORIGIN}/fixtures/${file}`,
  );
  await (lacking('data')
    ? run(ROOT, process.execPath, CLI, 'pull', 'faces', mirror, ...models)
    : defaultMirror(mirror));
  await run(ROOT, process.execPath, 'demo/serve.js', '--build', site, '--mirror', mirror, ...models);

  // The guide's settings.json must name the folder that the build makes.
  const documented = /"mirror": "(.+?)"/.exec(readFileSync(join(ROOT, 'docs/guides/demo.md'), 'utf8'))[1];
  expect(JSON.parse(readFileSync(join(site, 'settings.json'), 'utf8')).mirror).toBe(documented);
  expect(existsSync(join(site, documented, 'inferloom-mirror.json'))).toBe(true);

  const [forAll] = readFileSync(join(site, '_headers'), 'utf8').split('/assets/*');
  const headers = [...forAll.matchAll(/^ +(.+): (.+)$/gm)];
  const setHeaders = (response) => response.setHeaders(new Headers(headers.map(([, name, value]) => [name, value])));
  const server = createServer(sirv(info.outputPath('www'), { setHeaders }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const address = `http://127.0.0.1:${server.address().port}/shows/demo/`;
    const elsewhere = [];
    page
      .context()
      .on(
        'request',
        (request) =>
          /^(blob|data):/.test(request.url()) || request.url().startsWith(address) || elsewhere.push(request.url()),
      );
    await page.goto(address);
    await expect(page.getByText(/Running on WebAssembly/)).toBeVisible({ timeout: 60_000 });
    await drop(page, { name: 'alone.png', type: 'image/png', bytes: await picture(SCENES.alone) });
    await giveName(page, faceNamed(page, 'Unknown'), 'Ada');
    await expect(faceNamed(page, 'Ada')).toBeVisible();
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    expect(elsewhere).toEqual([]);
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
