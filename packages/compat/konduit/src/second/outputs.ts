// The steps that add to the values, or only look at them.
import { choice, reasonOf } from '@inferloom/core';
import * as z from 'zod/mini';
import { nonEmpty } from '../builder';
import { flag, mapOf, type Section, text, words } from '../section';
import { adding, ofType, type StepContext, stepType } from './flow';

/** Gives the name of the native step that picks the tensor. */
function addScores(step: Section<{ inputName: typeof text }>, { flow, tracker, add }: StepContext): string {
  const key = step.value.inputName;
  if (key) tracker.read(flow, key, 'tensor', step.at('inputName'));
  else tracker.readAny(flow, 'input', 'tensor');
  return add({ use: 'konduit.scores', with: { key }, in: { data: flow.data } }, 'scores');
}

const CLASSIFIER_KEYS = {
  inputName: text,
  labels: words,
  returnLabel: flag,
  returnIndex: flag,
  returnProb: flag,
  allProbabilities: flag,
  topN: z.int().check(z.gte(0)),
  probName: text,
  indexName: text,
  labelName: text,
};

export const classifierOutput = stepType(CLASSIFIER_KEYS, (step, context) => {
  const { flow, tracker, add } = context;
  const { probName = 'prob', indexName = 'index', labelName = 'label', topN = 1, ...given } = step.value;
  const labels = nonEmpty(given.labels);
  const scores = addScores(step, context);
  const tensor = `${scores}.tensor`;
  const addRanks = (): string => {
    const best = { use: 'tensor.topK', with: { k: topN, labels }, in: { tensor: 'item' } };
    const rows = add({ forEach: tensor, steps: { best }, outputs: { labels: 'best.labels', indices: 'best.indices' } });
    return add({ use: 'konduit.ranks', in: { rows } }, 'ranks');
  };
  const values = topN > 1 ? addRanks() : add({ use: 'tensor.argmax', with: { labels, unwrap: true }, in: { tensor } });
  const keys = {
    ...(given.returnProb !== false && { score: probName }),
    ...(given.returnIndex !== false && { index: indexName }),
    ...(given.returnLabel !== false && { label: labelName }),
  };
  const put = { use: 'konduit.put', with: { keys, integers: ['index'] }, in: { data: flow.data, values } };
  let data = `${add(put, 'data')}.data`;
  const made = ofType(Object.values(keys), 'json');
  if (given.allProbabilities) {
    const all = { use: 'konduit.put', with: { keys: { rows: 'allProbabilities' } }, in: { data, values: scores } };
    data = `${add(all, 'all')}.data`;
    made.push(['allProbabilities', 'json']);
  }
  if (keys.label) tracker.classifiers.push({ key: keys.label, labels: labels ?? [] });
  return adding(flow, data, made);
});

const REGRESSION_KEYS = { inputName: text, names: mapOf(z.int().check(z.gte(0))) };

export const regressionOutput = stepType(REGRESSION_KEYS, (step, context) => {
  const { flow, add } = context;
  const names = Object.entries(step.need('names', 'the index of the column for each key') ?? {});
  const columns = Object.fromEntries(names.map(([, column], place) => [`column${place}`, column]));
  const keys = Object.fromEntries(names.map(([key], place) => [`column${place}`, key]));
  const tensor = `${addScores(step, context)}.tensor`;
  const values = add({ use: 'tensor.columns', with: { columns, unwrap: true }, in: { tensor } });
  const put = add({ use: 'konduit.put', with: { keys }, in: { data: flow.data, values } }, 'data');
  return adding(flow, `${put}.data`, ofType(Object.values(keys), 'json'));
});

const LOGGING_KEYS = {
  logLevel: choice('ERROR', 'WARN', 'INFO', 'DEBUG', 'TRACE'),
  log: choice('KEYS', 'KEYS_AND_VALUES'),
  keyFilterRegex: text,
};

export const logging = stepType(LOGGING_KEYS, (step, { flow, add }) => {
  const { logLevel: level = 'INFO', log, keyFilterRegex: except } = step.value;
  try {
    new RegExp(except ?? '');
  } catch (thrown) {
    step.fault('keyFilterRegex', reasonOf(thrown), "Write it in JavaScript's syntax.");
  }
  // Konduit's logger starts at INFO.
  if (level === 'DEBUG' || level === 'TRACE') return flow;
  const options = { level, values: log === 'KEYS_AND_VALUES', except };
  return adding(flow, `${add({ use: 'konduit.log', with: options, in: { data: flow.data } })}.data`, []);
});
