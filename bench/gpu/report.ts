import { tableOf } from '../table';
import type { Times } from './measure';
import type { Adapter, Row } from './race';
import { OURS, PEER, PRODUCT } from './work';

const REFUSAL =
  'No times: this adapter is software. It runs shaders on the CPU, so its times say nothing of a GPU. Only the results were checked.';

export function checkOf({ error, failure }: Row): string {
  const size = error === undefined ? '' : ` (${error === 0 ? 'exact' : error.toExponential(1)})`;
  if (failure) return `FAILED${size}: ${failure.replace(/[\s|]+/g, ' ')}`;
  return error === undefined ? 'reference' : `right${size}`;
}

const timesOf = ({ times }: Row): string[] =>
  times ? [times.medianMs.toFixed(2), times.p90Ms.toFixed(2), times.startMs.toFixed(0)] : ['', '', ''];

const rateOf = ({ multiplyAdds = 0, times }: Row): number => multiplyAdds / (times?.medianMs ?? Infinity);

/** Ours against the peer's best on WebGPU, and against the best matrix product. */
function comparisons(rows: Row[]): string[][] {
  const bestRate = Math.max(...rows.filter(({ work }) => work === PRODUCT).map(rateOf));
  return rows.flatMap((row) => {
    const peers = rows.filter(({ work, way, times }) => work === row.work && way.startsWith(PEER) && times);
    if (row.way !== OURS || !row.times || peers.length === 0) return [];
    const ratio = (key: keyof Times): string =>
      `${(Math.min(...peers.map(({ times }) => times?.[key] as number)) / (row.times?.[key] as number)).toFixed(2)}×`;
    const share = row.multiplyAdds && bestRate > 0 ? `${Math.round((100 * rateOf(row)) / bestRate)}%` : '';
    return [[row.work, ratio('medianMs'), ratio('startMs'), share]];
  });
}

/** The results, in Markdown. `facts` name the machine and the versions. */
export function reportOf({ name, isSoftware, hasHalves }: Adapter, rows: Row[], facts: string[]): string {
  const header = ['Work', 'Way', 'Ran as', 'Check', ...(isSoftware ? [] : ['Median, ms', '90%, ms', 'Start, ms'])];
  const cells = rows.map((row) => [row.work, row.way, row.by ?? '', checkOf(row), ...(isSoftware ? [] : timesOf(row))]);
  const compared = isSoftware ? [] : comparisons(rows);
  const parts = [
    [`Adapter: ${name}, ${hasHalves ? 'with' : 'without'} float16`, ...facts].map((fact) => `- ${fact}`).join('\n'),
    isSoftware && REFUSAL,
    compared.length > 0 &&
      tableOf(['inferloom against onnxruntime-web', 'Speed', 'First result', 'Share of the product'], compared),
    tableOf(header, cells),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
