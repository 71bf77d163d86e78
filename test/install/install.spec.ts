import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify, stripVTControlCharacters } from 'node:util';
import { expect, test } from '@playwright/test';
import { FACE_MODELS } from '../support/fixtures';
import { FIXTURES, lacking, ROOT } from '../support/paths';

// npm passes its own settings down to scripts, and they would point these installs at this repository.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|FORCE_COLOR|NODE_PATH)/i.test(name),
  ),
);
const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd, env, maxBuffer: 1e8 });

/** Each gives what to hand to `npm install`. */
const SOURCES = {
  async tarball(folder) {
    const { stdout } = await run(ROOT, 'npm', 'pack', '--json', '--pack-destination', folder);
    return join(folder, JSON.parse(stdout)[0].filename);
  },
  /** A repository of the working tree as it is now, committed or not. */
  async git(folder) {
    const repository = join(folder, 'repository');
    const { stdout } = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const file of stdout.split('\0').filter((name) => name && existsSync(join(ROOT, name))))
      await cp(join(ROOT, file), join(repository, file));
    await run(repository, 'git', 'init');
    await run(repository, 'git', 'add', '.');
    await run(
      repository,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '-m',
      'Snapshot',
    );
    return `git+${pathToFileURL(repository)}`;
  },
};

async function withVite(app, args, work) {
  const vite = spawn(
    process.execPath,
    ['node_modules/vite/bin/vite.js', ...args, '--host', '127.0.0.1', '--port', '0'],
    { cwd: app, env },
  );
  let output = '';
  const address = new Promise((resolve, reject) => {
    vite.once('exit', () => reject(new Error(output)));
    for (const stream of [vite.stdout, vite.stderr]) {
      stream.on('data', (chunk) => {
        output += stripVTControlCharacters(String(chunk));
        const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(output) ?? [];
        if (url) resolve(url);
      });
    }
  });
  try {
    await work(await address);
    expect(output).not.toMatch(/warn|error|fail/i);
  } finally {
    vite.kill();
    await once(vite, 'exit');
  }
}

for (const [name, makeSource] of Object.entries(SOURCES)) {
  test.describe(`installed from a ${name}`, () => {
    test.describe.configure({ mode: 'serial' });
    const why = name === 'git' ? lacking('slow') : undefined;
    test.skip(Boolean(why), why);
    let [folder, app] = [];

    test.beforeAll(async () => {
      test.setTimeout(600_000);
      folder = await mkdtemp(join(tmpdir(), 'inferloom-'));
      app = join(folder, 'app');
      await cp(new URL('./app', import.meta.url), app, { recursive: true });
      await mkdir(join(app, 'public'));
      const needed = (await readdir(FIXTURES)).filter((file) =>
        /^(yunet|blazeface|face_recognition|group\.png)/.test(file),
      );
      for (const file of needed) await cp(join(FIXTURES, file), join(app, 'public', file));
      await writeFile(join(app, 'models.json'), JSON.stringify(FACE_MODELS));
      await writeFile(join(app, 'package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
      const { devDependencies } = JSON.parse(await readFile(join(ROOT, 'test/package.json'), 'utf8'));
      await run(app, 'npm', 'install', '--prefer-offline', await makeSource(folder), `vite@${devDependencies.vite}`);
    });
    test.afterAll(() => folder && rm(folder, { recursive: true, force: true }));

    test('it has no weights, and nothing in it runs a script at install', async () => {
      const files = await readdir(join(app, 'node_modules/inferloom'), { recursive: true });
      expect(files.filter((file) => /\.(onnx|bin|safetensors|jpe?g|png)$/.test(file))).toEqual([]);
      expect(files).toEqual(expect.arrayContaining(['LICENSE', 'dist/schema.json', 'dist/NOTICES.md']));
      const { packages } = JSON.parse(await readFile(join(app, 'package-lock.json'), 'utf8'));
      // Vite brings fsevents, which is for macOS alone.
      expect(
        Object.keys(packages).filter((path) => packages[path].hasInstallScript && !path.endsWith('fsevents')),
      ).toEqual([]);
    });

    test('Node runs the main job and a TypeScript step, without onnxruntime-node and with it', async () => {
      const result = async () => {
        const { stdout, stderr } = await run(app, process.execPath, 'node.js');
        expect(stderr).toBe('');
        return JSON.parse(stdout);
      };
      expect(await result()).toEqual({
        faces: 3,
        length: 128,
        counted: 3,
        backend: 'wasm',
        reason: expect.stringContaining('npm install onnxruntime-node'),
      });
      await symlink(
        await realpath(join(ROOT, 'test/node_modules/onnxruntime-node')),
        join(app, 'node_modules/onnxruntime-node'),
      );
      expect(await result()).toMatchObject({ faces: 3, counted: 3, backend: 'cpu' });
    });

    test('the CLI runs a config with that step', async () => {
      const { stdout } = await run(
        app,
        'npx',
        'inferloom',
        'run',
        'count.yaml',
        'public/group.png',
        '--json',
        '--model',
        `detector=public/${FACE_MODELS.detector}`,
      );
      expect(JSON.parse(stdout)).toMatchObject({ input: 'public/group.png', outputs: { count: 3 } });
    });

    for (const mode of ['dev', 'preview']) {
      test(`a Vite app with no settings runs them in "vite ${mode}"`, async ({ page }) => {
        test.skip(mode === 'dev' && Boolean(lacking('slow')), lacking('slow'));
        if (mode === 'preview')
          expect((await run(app, 'npx', 'vite', 'build')).stderr).not.toMatch(/warn|externalized|exist/i);
        await withVite(app, [mode], async (address) => {
          await page.goto(address);
          await expect(page.locator('output')).not.toBeEmpty({ timeout: 60_000 });
          expect(JSON.parse(await page.locator('output').textContent())).toMatchObject({
            faces: 3,
            length: 128,
            counted: 3,
            backend: 'wasm',
          });
        });
      });
    }
  });
}
