import type { ModelFiles } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Named, type Remedies, unsupported, within } from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import { checkSupport } from './check';
import { type Column, typeOf } from './column';
import * as m from './maths';
import { fieldsUsedAs, isModel, open, run, targetOf } from './model';
import type { Result } from './models/mining';
import { predicted } from './outputs';
import { Ports } from './ports';
import type { Model } from './prediction';
import { type Element, parsePmml, required } from './xml';

const REMEDIES: Remedies = {
  'invalid-model': 'If the file was cut off or altered, get it again, or export the model anew.',
  'unsupported-model': 'See docs/reference/formats/pmml.md for what is.',
};

type Field = [name: string, column: Column, labels?: string[]];

export function readPmml({ address, bytes }: ModelFiles): ReadModel {
  return within(address, () => translate(parsePmml(bytes)), REMEDIES);
}

function translate(root: Element): ReadModel {
  const version = required(root, 'version');
  if (!/^(3\.|4\.[0-4]\b)/.test(version)) unsupported(`PMML ${version}, unlike 3.0 to 4.4,`);
  checkSupport(root);
  const element = root.children.find((child) => isModel(child) && child.attributes.isScorable !== 'false');
  if (!element) return invalid('it holds no model to score with');
  const ports = new Ports(root, fieldsUsedAs(element, 'active'));
  const model = open(element, ports.scope);
  // A field can reject a row even if nothing reads it.
  for (const { name } of ports.inputs) model.scope.field(name);
  const outputs = outputsOf(run(model), model, ports);
  const names = new Set<string>();
  for (const { name } of [...ports.inputs, ...outputs]) {
    if (name === '' || names.has(name)) invalid(`"${name}" cannot be the name of one more field`);
    names.add(name);
  }
  ports.finish();
  return { runnable: g.buildModel(ports.inputs, outputs), labels: model.classes?.labels };
}

/** The target, then the final <OutputField>s. Probabilities are given even where the file does not ask. */
function fieldsOf(result: Result, model: Model): Field[] {
  const { element, classes, scope } = model;
  const name = targetOf(element) ?? '_target';
  const declared = scope.shared.dataFields.get(name);
  const target: Field = classes
    ? [name, { type: 'integer', value: result.value }, classes.labels]
    : [name, predicted(result, model, declared && typeOf(declared, 'double') === 'float' ? 'float' : 'double')];
  const final = [...result.outputs].filter(([other, { isFinal }]) => isFinal && other !== name);
  const fields = final.map(([other, { column }]): Field => [other, column()]);
  const { probabilities } = result;
  if (!classes || !probabilities || mentionsProbability(element)) return [target, ...fields];
  const shares = classes.labels.map(
    (label, place): Field => [`probability(${label})`, { type: 'double', value: m.columnAt(probabilities, place) }],
  );
  return [target, ...fields, ...shares.filter(([share]) => !result.outputs.has(share))];
}

/** Of a chain, only the last segment counts. */
function mentionsProbability({ tag, attributes, children }: Element): boolean {
  if (tag === 'OutputField') return attributes.feature === 'probability' && attributes.isFinalResult !== 'false';
  if (tag === 'Segmentation')
    return attributes.multipleModelMethod === 'modelChain' && children.slice(-1).some(mentionsProbability);
  return tag !== 'Node' && children.some(mentionsProbability);
}

/** One bad row must not fail a batch, so it gets missing results, and its reason in `_error`. */
function outputsOf(result: Result, model: Model, ports: Ports): Named[] {
  const fields = fieldsOf(result, model);
  const { rejections, zeros } = ports.scope.shared;
  const names = ports.inputs.map(({ name }) => name);
  const prepared = names.map((name) => model.scope.field(name).value);
  const gaps = m.cast(m.isMissing(m.concatColumns(prepared, zeros)));
  // A model that has a rule for a missing value still predicts.
  const hasNoRule = m.and(m.isMissing(result.value), m.less(0, m.rowSum(gaps)));
  const rejected = rejections.map(({ when }, index) => m.where(when, index, m.MISSING));
  const firstGap = m.where(hasNoRule, m.add(m.largest(gaps), rejections.length), m.MISSING);
  const reason = m.fold([...rejected, firstGap], m.orElse);
  const messages = [
    ...rejections.map(({ message }) => message),
    ...names.map((name) => `The value of "${name}" is missing, and the model gives no prediction.`),
  ];
  const isValid = m.isMissing(reason);
  return [
    ...fields.map(([name, column, labels]) =>
      ports.output(name, { ...column, value: m.where(isValid, column.value, m.MISSING) }, labels),
    ),
    ports.output('_error', { type: 'integer', value: reason }, messages),
  ];
}
