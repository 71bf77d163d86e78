// What a page downloads for the face pipeline and for text embedding, models aside, file by file.
import { measureDownload, SHIPPED } from '../test/browsers/download/measure';
import { inArena, ours } from './arena';
import { printTable } from './table';
import { miniLm } from './tasks-text';

const { detector, embedder } = ours();
const JOBS = [
  ['faces', 'countFaces', { detector, embedder }],
  ['embedText', 'embedText', { embedder: await miniLm() }],
  ['embedText in int8', 'embedText', { embedder: await miniLm('onnx/model_quantized.onnx') }],
];

await inArena([], async (_, browser, server) => {
  for (const [way, ship] of Object.entries(SHIPPED)) {
    for (const [title, job, models] of JOBS) {
      const { files, bytes } = await measureDownload(await browser.newPage(), server, await ship(job), models, job);
      const rows = [...Object.entries(files), ['All', bytes]].map(([url, size]) => [url, (size / 1000).toFixed(1)]);
      printTable([`${title}, ${way}`, 'kB gzipped'], rows);
    }
  }
});
