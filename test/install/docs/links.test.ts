import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { slug } from 'github-slugger';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/paths';
import { PAGES } from './blocks';

const prose = (text) => text.replace(/^ *```.*?^ *```$/gms, '');
const ANCHORS = new Map(
  PAGES.map(({ page, text }) => [page, [...prose(text).matchAll(/^#+ (.*)/gm)].map(([, title]) => slug(title))]),
);
const LINKS = PAGES.flatMap(({ page, text }) =>
  [
    ...prose(text)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

test('every link leads to a file and a heading', () => {
  const leadsNowhere = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor && !ANCHORS.get(target)?.includes(anchor));
  expect(LINKS.filter(leadsNowhere)).toEqual([]);
});

test('the README or the index of formats links every page', () => {
  const listed = LINKS.filter(({ page }) => ['README.md', 'docs/formats.md'].includes(page)).map(
    ({ target }) => target,
  );
  expect(PAGES.map(({ page }) => page).filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([]);
});
