import type { Target } from './target';

/** Sums over some rows. It is JSON, and `addTotals` merges it. */
export interface Totals {
  rows: number;
  /** The sums of the rows' weights, and of their weighted losses. */
  weight: number;
  loss: number;
  /** By class: the rows that have it, that are given it, and both. */
  actual: number[];
  predicted: number[];
  correct: number[];
  /** For regression, in the network's scale: the weighted sums of the absolute errors, the targets and their squares. */
  error: number;
  targets: number;
  squares: number;
}

export interface ClassMetrics {
  label: string;
  rows: number;
  /** `null` if no row was given this class. */
  precision: number | null;
  /** `null` if no row has this class. */
  recall: number | null;
}

/** `loss` is the cross-entropy, or the squared error of the standardised label. `rmse` and `mae` are in its own unit. */
export type Metrics = { rows: number; loss: number } & (
  | { accuracy: number; classes: ClassMetrics[] }
  | { rmse: number; mae: number; r2: number | null }
);

export function emptyTotals(target: Target): Totals {
  const zeros = (): number[] => (target.task === 'classification' ? target.labels.map(() => 0) : []);
  const byClass = { actual: zeros(), predicted: zeros(), correct: zeros() };
  return { rows: 0, weight: 0, loss: 0, ...byClass, error: 0, targets: 0, squares: 0 };
}

export function addTotals(a: Totals, b: Totals): Totals {
  const sums = (Object.keys(a) as (keyof Totals)[]).map((key) => {
    const [x, y] = [a[key], b[key]];
    return [key, Array.isArray(x) ? x.map((n, i) => n + ((y as number[])[i] as number)) : x + (y as number)];
  });
  return Object.fromEntries(sums);
}

export const meanLoss = ({ loss, weight }: Totals): number => loss / weight;

const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

export function metricsOf(target: Target, totals: Totals): Metrics {
  const { rows, actual, predicted, correct } = totals;
  const loss = meanLoss(totals);
  if (target.task === 'regression') {
    const spread = totals.squares - totals.targets ** 2 / totals.weight;
    const [rmse, mae] = [Math.sqrt(loss) * target.deviation, (totals.error / totals.weight) * target.deviation];
    return { rows, loss, rmse, mae, r2: spread > 1e-9 * rows ? 1 - totals.loss / spread : null };
  }
  const classes = target.labels.map((label, i): ClassMetrics => {
    const [right = 0, given = 0, own = 0] = [correct[i], predicted[i], actual[i]];
    return { label, rows: own, precision: ratio(right, given), recall: ratio(right, own) };
  });
  return { rows, loss, accuracy: correct.reduce((sum, count) => sum + count) / rows, classes };
}
