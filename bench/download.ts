// What a page downloads for the face pipeline and for text embedding, models aside, file by file.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { measureDownload, SHIPPED } from '../test/browsers/download/measure';
import { FIXTURES } from '../test/support/paths';
import { inArena, ours } from './arena';
import { filesOf } from './networks-models';
import { printTable } from './table';

async function fromMiniLm(path) {
  const name = `minilm-${path.replace('/', '-')}`;
  await writeFile(join(FIXTURES, name), (await filesOf({ source: `hf:Xenova/all-MiniLM-L6-v2/${path}` })).bytes);
  return `/fixtures/${name}`;
}

const { detector, embedder } = ours();
const JOBS = {
  countFaces: { detector, embedder },
  embedText: { words: await fromMiniLm('vocab.txt'), encoder: await fromMiniLm('onnx/model_quantized.onnx') },
};

await inArena([], async (_, browser, server) => {
  for (const [way, ship] of Object.entries(SHIPPED)) {
    for (const [job, models] of Object.entries(JOBS)) {
      const { files, bytes } = await measureDownload(await browser.newPage(), server, await ship(), models, job);
      const rows = [...Object.entries(files), ['All', bytes]].map(([url, size]) => [url, (size / 1000).toFixed(1)]);
      printTable([`${job}, ${way}`, 'kB gzipped'], rows);
    }
  }
});
