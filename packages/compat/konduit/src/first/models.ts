import type { GraphChoice } from '@inferloom/core';
import { nonEmpty } from '../builder';
import { dataType, ELEMENT_TYPES } from '../element-types';
import { anything, mapOf, type Section, text, words } from '../section';
import { columnsOf, namesOf, recordOf, recordPerName, type StepSection, stepType } from './step';

const TYPE_KEYS = { inputDataTypes: mapOf(dataType), outputDataTypes: mapOf(dataType) };

/** The oldest JSON has these under `modelConfig`, and the other dialects on the step. */
const SETTING_KEYS = {
  ...TYPE_KEYS,
  tensorDataTypesConfig: anything,
  savedModelConfig: anything,
  configProtoPath: anything,
  evaluatorFactoryName: anything,
};

const KEYS = {
  path: text,
  modelLoadingPath: text,
  ...SETTING_KEYS,
  modelConfig: anything,
  parallelInferenceConfig: anything,
  normalizationConfig: anything,
};

const SAVED_MODEL_KEYS = {
  savedModelPath: text,
  modelTag: text,
  signatureKey: text,
  savedModelInputOrder: words,
  saveModelOutputOrder: words,
};

function readSettings(step: StepSection<typeof KEYS>) {
  const old = step.child('modelConfig', { ...SETTING_KEYS, modelConfigType: anything });
  const settings = (step.has('modelConfig') ? old : step) as Section<typeof SETTING_KEYS>;
  const located = old.child('modelConfigType', { modelType: anything, modelLoadingPath: text });
  const saved = settings.child('savedModelConfig', SAVED_MODEL_KEYS);
  const written = <Key extends string>(section: Section<Record<Key, typeof text>>, key: Key) =>
    section.has(key) ? { path: section.value[key] as string | undefined, at: section.at(key) } : undefined;
  const { path, at } = written(saved, 'savedModelPath') ??
    written(step, 'path') ??
    written(step, 'modelLoadingPath') ??
    written(located, 'modelLoadingPath') ?? { path: step.need('path', "the model's file"), at: step.path };
  if (step.has('normalizationConfig'))
    step.notice('normalizationConfig', 'This has no effect, and had none in Konduit.', 'Normalise in an earlier step.');
  const types = { ...settings.value, ...settings.child('tensorDataTypesConfig', TYPE_KEYS).value };
  const { inputDataTypes: inputTypes = {}, outputDataTypes: outputTypes = {} } = types;
  return { path, at, saved: saved.value, inputTypes, outputTypes };
}

/** Every format that takes tensors. */
export const model = stepType(KEYS, async (step, { type, records, add, addModel, builder }) => {
  const { path, at, saved, inputTypes, outputTypes } = readSettings(step);
  const chosen = (...lists: (string[] | undefined)[]): string[] | undefined => lists.find((list) => list?.length);
  const inputNames = chosen(Object.keys(inputTypes), step.value.inputNames, saved.savedModelInputOrder);
  const outputNames = chosen(Object.keys(outputTypes), step.value.outputNames, saved.saveModelOutputOrder);
  const nodes = (names?: string[]): string[] | undefined => (String(names) === 'default' ? undefined : names);
  const graph: GraphChoice = {
    feeds: type === 'TENSORFLOW' ? nodes(chosen(saved.savedModelInputOrder, inputNames)) : undefined,
    fetches: nodes(chosen(saved.saveModelOutputOrder, outputNames)),
    tags: saved.modelTag?.split(','),
    signature: saved.signatureKey,
  };
  const settings = { TENSORFLOW: { graph }, SAMEDIFF: { graph }, DL4J: { normaliser: 'notice' as const } }[type];
  const name = await addModel(path, at, settings);
  const casts = Object.values(outputTypes).map((name) => ELEMENT_TYPES[name]);
  const options = {
    model: name,
    format: type === 'DL4J' && !builder.isReplaced(name) ? type : undefined,
    outputs: outputNames?.length,
    types: nonEmpty(casts),
    channelsFirst: type === 'KERAS' || undefined,
  };
  const columns = columnsOf(step, 'input');
  const isTable = columns.some((column) => column.type !== 'NDArray');
  return {
    records: `${add({ use: 'konduit.runRecords', with: options, in: { records } })}.records`,
    model: name,
    inputNames,
    outputNames,
    takes: isTable ? recordOf(columns) : recordPerName(inputNames ?? ['default'], 'tensor'),
    gives: recordPerName(outputNames ?? ['default'], 'tensor'),
  };
});

export const pmml = stepType(KEYS, async (step, { records, add, addModel }) => {
  const { path, at } = readSettings(step);
  const columns = columnsOf(step, 'input');
  const names = nonEmpty(columns.map(({ name }) => name));
  const options = { model: await addModel(path, at), columns: names };
  const rows = add({ use: 'konduit.rows', with: { opensJson: !names }, in: { records } }, 'rows');
  const scored = add({ use: 'table.score', with: options, in: { rows: `${rows}.rows` } });
  const back = { use: 'konduit.records', with: { asText: true }, in: { records, rows: `${scored}.rows` } };
  return {
    records: `${add(back, 'records')}.records`,
    // With no columns in the file, only the names in a request tell which field is which.
    keepsNames: !names,
    takes: recordOf(columns) ?? recordPerName(['records'], 'json'),
    gives: recordPerName(namesOf(step, 'output').slice(0, 1), 'json'),
  };
});
