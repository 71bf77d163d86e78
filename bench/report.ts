// Measures every speed, size and memory target, and writes the tables and the chart into docs/reference/performance.md.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BUDGET_BYTES, measureDownload, SHIPPED } from '../test/browsers/download/measure';
import { ROOT } from '../test/support/paths';
import { flags, hardwareOf, inArena, ours } from './arena';
import { drawChart } from './chart';
import { networkTable, timeNetworks } from './networks-race';
import { frameTable, timeFrames } from './photo-race';
import { measureGrowth, startTable, timeStarts } from './start-race';
import { tableOf } from './table';
import { judge, targetTable } from './targets';
import { withVisits } from './visits';

const PAGE = join(ROOT, 'docs/reference/performance.md');

const networks = await timeNetworks({ only: [] });
const { hardware, downloads, frames } = await inArena([], async (open, browser, server) => {
  const { detector, embedder } = ours();
  const sizes = [];
  for (const [way, ship] of Object.entries(SHIPPED)) {
    const page = await browser.newPage();
    const { bytes } = await measureDownload(page, server, await ship(), { detector, embedder });
    await page.close();
    sizes.push({ way, bytes, budget: BUDGET_BYTES });
  }
  return { hardware: hardwareOf(browser), downloads: sizes, frames: await timeFrames(open) };
});
const [starts, growth] = await withVisits(async (visit) => [await timeStarts(visit), await measureGrowth(visit)]);

const targets = judge({ networks, frames, starts, downloads });
const sections = {
  hardware: `Measured in headless ${hardware}, with ${flags.threads} threads unless a row says otherwise.`,
  // The networks' times have a table of their own.
  targets: tableOf(...targetTable(judge({ networks: [], frames, starts, downloads }))),
  networks: tableOf(...networkTable(networks)),
  frames: tableOf(...frameTable(frames)),
  starts: tableOf(...startTable(starts)),
  growth: tableOf(...growth),
};
let page = await readFile(PAGE, 'utf8');
for (const [name, text] of Object.entries(sections)) {
  console.log(`\n${text}`);
  const between = new RegExp(`(?<=<!-- ${name} -->).*?(?=<!-- end -->)`, 's');
  if (!between.test(page)) throw new Error(`${PAGE} has no place marked for "${name}".`);
  page = page.replace(between, () => `\n\n${text}\n\n`);
}
await writeFile(PAGE, page);
await writeFile(join(ROOT, 'docs/reference/performance.svg'), drawChart(targets));
