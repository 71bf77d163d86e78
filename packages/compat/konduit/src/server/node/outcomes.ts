// The metrics of what a pipeline predicts. Their names are the config's labels, so a client cannot add one.

import { isTensor, type TensorData } from '@inferloom/core';
import { Counter, Gauge, type Registry } from 'prom-client';
import { peek } from '../../section';
import type { FirstGeneration, SecondGeneration } from '../../types';
import type { Data, Records } from '../../values';
import { argmax, rowsOf } from '../first/json-response';

/** As Micrometer spells it. */
const nameOf = (label: string, unit: string): string =>
  `${/^[a-z]/i.test(label) ? '' : 'm_'}${label.replace(/[^\w:]/g, '_')}_${unit}`;

/** A column's running statistics, by Welford's method. */
class RunningStats {
  count = 0;
  mean = 0;
  squares = 0;
  min = Infinity;
  max = -Infinity;

  add(value: number): void {
    if (!Number.isFinite(value)) return;
    const gap = value - this.mean;
    this.mean += gap / ++this.count;
    this.squares += gap * (value - this.mean);
    [this.min, this.max] = [Math.min(this.min, value), Math.max(this.max, value)];
  }
}

const STATISTICS: Record<string, (stats: RunningStats) => number> = {
  SUM: ({ mean, count }) => mean * count,
  MEAN: ({ mean }) => mean,
  MIN: ({ min }) => min,
  MAX: ({ max }) => max,
  VARIANCE_POP: ({ squares, count }) => squares / count,
  VARIANCE_NOPOP: ({ squares, count }) => squares / (count - 1),
  STDDEV_POP: ({ squares, count }) => Math.sqrt(squares / count),
  STDDEV_NOPOP: ({ squares, count }) => Math.sqrt(squares / (count - 1)),
};

/** The first list that `metrics_configurations` has under this key. */
function listed({ running }: FirstGeneration, key: string): string[] {
  const { metricsConfigurations: all } = running.servingConfig as Record<string, unknown>;
  const lists = (Array.isArray(all) ? all : []).map((each) => peek(each, key));
  return lists.find(Array.isArray)?.map(String) ?? [];
}

/** Notices for the metrics that a config asks for and that are not supported. */
export function unmeasured(config: FirstGeneration): string[] {
  const { metricTypes } = config.running.servingConfig as Record<string, unknown>;
  return [
    ...(/CUSTOM_MULTI_LABEL/i.test(String(metricTypes)) ? ['metric_types: CUSTOM_MULTI_LABEL is not measured.'] : []),
    ...(listed(config, 'columnDistributions').length > 0
      ? ['column_distributions: Outputs are measured as they are.']
      : []),
  ];
}

/** Both kinds read the rows of the first output. */
export function firstOutcomes(config: FirstGeneration, register: Registry): (records: Records) => void {
  const gaugesOf = (key: string, kind: string): Gauge.Internal<string>[] =>
    listed(config, key).map((label) => {
      const name = nameOf(label, `${kind}_outcome`);
      const settings = { name, help: `The ${kind} outcome of one label.`, labelNames: ['machinelearning'] };
      const gauge = (register.getSingleMetric(name) as Gauge) ?? new Gauge({ ...settings, registers: [register] });
      gauge.set({ machinelearning: kind }, 0);
      return gauge.labels(kind);
    });
  const classes = gaugesOf('classificationLabels', 'classification');
  const types = listed(config, 'sampleTypes');
  const columns = gaugesOf('regressionColumnLabels', 'regression').map((gauge, index) => ({
    gauge,
    stats: new RunningStats(),
    statistic: STATISTICS[types[index]?.toUpperCase() ?? 'MEAN'] ?? (() => Number.NaN),
  }));
  const observe = (row: TensorData): void => {
    classes[argmax(row)]?.inc();
    for (const [index, { stats }] of columns.entries()) stats.add(Number(row[index]));
  };
  return (records) => {
    const output = records[0]?.[0];
    if (classes.length + columns.length === 0 || !isTensor(output)) return;
    for (const row of rowsOf(output)) observe(row);
    for (const { gauge, stats, statistic } of columns) gauge.set(statistic(stats));
  };
}

export function secondOutcomes({ classifiers }: SecondGeneration, register: Registry): (data: Data) => void {
  const counterOf = (label: string): [string, Counter] => {
    const name = nameOf(label, 'classification_outcome_total');
    const own = register.getSingleMetric(name) as Counter | undefined;
    return [label, own ?? new Counter({ name, help: 'Results that had this label.', registers: [register] })];
  };
  const all = classifiers.map(({ key, labels }) => ({
    key,
    counters: new Map<unknown, Counter>(labels.map(counterOf)),
  }));
  return (data) => {
    for (const { key, counters } of all) for (const label of [data[key]].flat()) counters.get(label)?.inc();
  };
}
