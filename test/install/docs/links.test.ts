import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { slug } from 'github-slugger';
import { globSync } from 'tinyglobby';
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

test('the README or an index links every page', () => {
  const listed = LINKS.filter(({ page }) =>
    ['README.md', 'docs/README.md', 'docs/reference/formats.md'].includes(page),
  ).map(({ target }) => target);
  expect(PAGES.map(({ page }) => page).filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([]);
});

/** The pages that a file cites by path, with the section if it is given as an anchor or quoted before the path. */
const citationsIn = (text) =>
  [...text.matchAll(/(?:"([^"\n]+)" (?:in|of) )?(?<![\w-])(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(
    ([, title, page, anchor]) => ({ page, anchor: title ? slug(title) : anchor }),
  );

test('every page and section that an error message or a comment cites exists', () => {
  const files = globSync(
    '{apps,bench,demo,deploy,examples,packages,scripts,spark,test}/**/*.{ts,tsx,js,py,yaml,conf}',
    {
      cwd: ROOT,
      ignore: ['**/node_modules', '**/dist'],
    },
  );
  const cited = files.flatMap((file) =>
    citationsIn(readFileSync(join(ROOT, file), 'utf8')).map((citation) => ({ file, ...citation })),
  );
  const isMissing = ({ page, anchor }) => !ANCHORS.has(page) || (anchor && !ANCHORS.get(page).includes(anchor));
  expect(cited.length).toBeGreaterThan(20);
  expect(cited.filter(isMissing)).toEqual([]);
  expect(citationsIn('see "Find faces" in docs/start.md.')).toEqual([{ page: 'docs/start.md', anchor: 'find-faces' }]);
});
