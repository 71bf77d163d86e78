import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ROOT } from '../../support/paths';

export const PAGES = globSync(['*.md', 'docs/**/*.md'], { cwd: ROOT })
  .sort()
  .map((page) => ({ page, text: readFileSync(join(ROOT, page), 'utf8') }));

/** Every fenced block of the manual. */
export const BLOCKS = PAGES.flatMap(({ page, text }) =>
  [...text.matchAll(/^( *)```(\w*)\n(.*?)^\1```$/gms)].map(({ 2: language, 3: code, index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    language,
    code,
  })),
);

export const blocksIn = (...languages) => BLOCKS.filter(({ language }) => languages.includes(language));
