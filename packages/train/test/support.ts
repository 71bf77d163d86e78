import { enableRelaxedSimd } from '../../compiler/src/node/relaxed-simd';
import { fit } from '../src/fit';
import { randomOf } from '../src/random';
import { batchOf } from '../src/rows';

enableRelaxedSimd();

/** What `train()` does, on this thread. */
export function trainHere(data, { label, columns, ignore, categories, missing, onProgress, ...settings } = {}) {
  const { batch, notices } = batchOf(data, { label, columns, ignore, categories, missing });
  const fitting = fit(batch, settings);
  for (let step = fitting.next(); ; step = fitting.next()) {
    if (step.done) return { ...step.value, notices: [...notices, ...step.value.notices] };
    onProgress?.(step.value);
  }
}

/** Made-up homes, with columns of every awkward kind. `price` follows from the others, and `band` from that. */
export function homes(count: number, seed = 1) {
  const random = randomOf(seed);
  const towns = Object.entries({ Leeds: 0, Zürich: 200_000, 'São Paulo': 60_000 });
  return Array.from({ length: count }, (_, row) => {
    const [town, premium] = towns[Math.floor(random() * towns.length)];
    const [area, listed] = [Math.round(400 + random() * 1600) / 10, 1_700_000_000_000 + Math.floor(random() * 60_000)];
    const price = Math.round(area * 2500 + premium + (listed - 1_700_000_000_000) * 2) + 0.5;
    const band = price < 330_000 ? 'low' : price < 480_000 ? 'mid' : 'top';
    return { id: row + 1, reference: `H-${seed}-${row}`, area, town, listed, storeys: 2, price, band };
  });
}

export const toCsv = (rows: object[]) =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join()).join('\n')}\n`;
