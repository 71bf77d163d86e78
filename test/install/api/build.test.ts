import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyPatches } from '../../../scripts/patch';
import { ROOT } from '../../support/paths';

test('a patch that does not match fails', () => {
  const patches = [{ find: 'old', replacement: 'new' }];
  expect(applyPatches('engine.js', 'the old call', patches)).toBe('the new call');
  expect(() => applyPatches('engine.js', 'another call', patches)).toThrow('engine.js does not contain old.');
});

test("dist/assets has exactly the files that a page's scripts name, in the form that bundlers follow", () => {
  const folder = join(ROOT, 'dist/web');
  const code = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const named = code.join('').matchAll(/new URL\("\.\.\/assets\/([^"]+)",import\.meta\.url\)/g);
  expect(new Set([...named].map(([, name]) => name))).toEqual(new Set(readdirSync(join(ROOT, 'dist/assets'))));
});
