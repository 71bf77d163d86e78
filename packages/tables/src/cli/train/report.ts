import { formatTable } from '@inferloom/command/table';
import { fileSize, plural } from '@inferloom/command/terminal';
import type { Metrics } from '@inferloom/train/metrics';
import type { Trained } from '@inferloom/train/report';

const percent = (share: number | null): string => (share === null ? '' : `${(share * 100).toFixed(1)}%`);
const rounded = (value: number): number => Number(value.toPrecision(4));

export function describeMetrics(metrics: Metrics): string {
  if ('accuracy' in metrics) return `accuracy ${percent(metrics.accuracy)}`;
  const { rmse, mae, r2 } = metrics;
  return `RMSE ${rounded(rmse)}, mean absolute error ${rounded(mae)}${r2 === null ? '' : `, R² ${r2.toFixed(3)}`}`;
}

export function describeTrained(output: string, label: string, trained: Trained): string[] {
  const { model, labels, inputs, rows, epochs, bestEpoch, heldOut } = trained;
  const kinds = Object.entries({ number: 'numbers', text: 'categories', vector: 'vectors' }).flatMap(
    ([kind, words]) => {
      const count = inputs.filter((input) => input.kind === kind).length;
      return count > 0 ? `${plural(count, 'column')} of ${words}` : [];
    },
  );
  const lines = [
    `${output}: ${fileSize(model.length)}. It predicts "${label}", ${labels ? `one of ${labels.length} classes` : 'a number'}, from ${kinds.join(' and ')}.`,
    `Trained on ${plural(rows - (heldOut?.rows ?? 0), 'row')} for ${plural(epochs, 'epoch')}, and kept epoch ${bestEpoch}.`,
    heldOut ? `On ${plural(heldOut.rows, 'held-out row')}: ${describeMetrics(heldOut)}.` : 'No rows were held out.',
  ];
  if (!heldOut || !('classes' in heldOut)) return lines;
  const table = heldOut.classes.map(({ label, rows, precision, recall }) => {
    const cells = { label, rows: String(rows), precision: percent(precision), recall: percent(recall) };
    return new Map(Object.entries(cells));
  });
  return [...lines, '', formatTable(table)];
}
