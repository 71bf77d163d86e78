// Times one 640×480 frame with three faces, from a canvas to embeddings, beside two peers in one Chromium.
import { flags, inArena, median } from './arena';
import { frameTable, timeFrames } from './photo-race';
import { printTable } from './table';

const rows = await inArena([], (open) => timeFrames(open, flags.only));
printTable(...frameTable(rows));

for (const { name, results } of flags.steps ? rows.filter(({ isOurs }) => isOurs) : []) {
  const of = (read) => median(results.map(({ timings }) => read(timings))).toFixed(1);
  const parts = ['steps', 'models'].flatMap((part) =>
    Object.keys(results[0].timings[part]).map((key) => `${key} ${of((timings) => timings[part][key].ms)}`),
  );
  console.log(
    `\n${name}: total ${of(({ totalMs }) => totalMs)}, inputs ${of(({ inputsMs }) => inputsMs)}, ${parts.join(', ')}`,
  );
}
