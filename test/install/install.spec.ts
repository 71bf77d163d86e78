import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { pack, run } from '../support/commands';
import { FACE_MODELS } from '../support/fixtures';
import { FIXTURES, lacking, ROOT } from '../support/paths';

/** Each gives what to hand to `npm install`. */
const SOURCES = {
  tarball: pack,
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
      await run(app, 'npm', 'install', '--prefer-offline', await makeSource(folder));
    });
    test.afterAll(() => folder && rm(folder, { recursive: true, force: true }));

    test('it has no weights, and nothing in it runs a script at install', async () => {
      const files = await readdir(join(app, 'node_modules/inferloom'), { recursive: true });
      expect(files.filter((file) => /\.(onnx|bin|safetensors|jpe?g|png)$/.test(file))).toEqual([]);
      expect(files).toEqual(expect.arrayContaining(['LICENSE', 'dist/schema.json', 'dist/NOTICES.md']));
      const { packages } = JSON.parse(await readFile(join(app, 'package-lock.json'), 'utf8'));
      expect(Object.keys(packages).filter((path) => packages[path].hasInstallScript)).toEqual([]);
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
  });
}
