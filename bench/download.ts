// What a page downloads for the face pipeline, models aside, file by file.
import { measureDownload, SHIPPED } from '../test/browsers/download/measure';
import { inArena, ours } from './arena';
import { printTable } from './table';

await inArena([], async (_, browser, server) => {
  const { detector, embedder } = ours();
  for (const [way, ship] of Object.entries(SHIPPED)) {
    const { files, bytes } = await measureDownload(await browser.newPage(), server, await ship(), {
      detector,
      embedder,
    });
    const rows = [...Object.entries(files), ['All', bytes]].map(([url, size]) => [url, (size / 1000).toFixed(1)]);
    printTable([`File, ${way}`, 'kB gzipped'], rows);
  }
});
