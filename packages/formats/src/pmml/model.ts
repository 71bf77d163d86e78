import { invalid, unsupported } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
import { defineDerived } from './expressions';
import { generalRegression } from './models/general-regression';
import { mining, type Result } from './models/mining';
import { neuralNetwork } from './models/neural-network';
import { regression } from './models/regression';
import { svm } from './models/svm';
import { tree } from './models/tree';
import { withOutputs, withTargets } from './outputs';
import { Classes, type Model, type Prediction } from './prediction';
import type { Scope } from './scope';
import { applyTreatments, changesNothing } from './treatment';
import { all, chosen, type Element, optional, required } from './xml';

export const MODELS: Record<string, (model: Model) => Prediction> = {
  RegressionModel: regression,
  GeneralRegressionModel: generalRegression,
  TreeModel: tree,
  NeuralNetwork: neuralNetwork,
  SupportVectorMachineModel: svm,
  MiningModel: (model) => mining(model, { open: openSegment, run }),
};

/** Where each element of a classification names a class. */
const NAMES_CLASSES = new Map([
  ['Node', ['score']],
  ['ScoreDistribution', ['value']],
  ['RegressionTable', ['targetCategory']],
  ['PCell', ['targetCategory']],
  ['GeneralRegressionModel', ['targetReferenceCategory']],
  ['SupportVectorMachine', ['targetCategory', 'alternateTargetCategory']],
  ['TargetValue', ['value']],
]);

export const isModel = ({ tag }: Element): boolean => Object.hasOwn(MODELS, tag);
const isClassification = (element: Element): boolean =>
  chosen({ classification: true, regression: false }, element, 'functionName');

export function fieldsUsedAs(element: Element, ...uses: string[]): Element[] {
  return all(element, 'MiningSchema', 'MiningField').filter((field) =>
    uses.includes(optional(field, 'usageType') ?? 'active'),
  );
}

export function targetOf(element: Element): string | undefined {
  const [target, ...others] = fieldsUsedAs(element, 'target', 'predicted');
  if (others.length > 0) unsupported('a model of several targets');
  return target && required(target, 'name');
}

/** `outer` holds the fields as they come to the model. Only the outermost model prepares every one of them. */
export function open(element: Element, outer: Scope, classes?: Classes): Model {
  const scope = outer.inner();
  for (const field of fieldsUsedAs(element, 'active')) {
    if (outer.parent && changesNothing(field)) continue;
    const name = required(field, 'name');
    scope.define(name, () => within(`the field "${name}"`, () => applyTreatments(outer.field(name), field, scope)));
  }
  if (!outer.parent) defineDerived(scope.shared.derivedFields, scope);
  defineDerived(all(element, 'LocalTransformations', 'DerivedField'), scope);
  if (!isClassification(element)) return { element, scope };
  const field = scope.shared.dataFields.get(targetOf(element) ?? '');
  return { element, scope, classes: classes ?? new Classes(field, classesIn(element, new Set())) };
}

function classesIn(element: Element, found: Set<string>): Set<string> {
  if (isModel(element) && !isClassification(element)) return found;
  const holders = element.tag === 'NeuralOutput' ? all(element, 'DerivedField', 'NormDiscrete') : [];
  for (const holder of holders) found.add(required(holder, 'value'));
  for (const name of NAMES_CLASSES.get(element.tag) ?? []) {
    const label = element.attributes[name];
    if (label !== undefined) found.add(label);
  }
  // The earlier segments of a chain may have classes of their own.
  const isChain = element.attributes.multipleModelMethod === 'modelChain';
  for (const child of isChain ? element.children.slice(-1) : element.children) classesIn(child, found);
  return found;
}

function openSegment(segment: Element, outer: Model, sharesTarget: boolean): Model {
  const element = segment.children.find(isModel) ?? invalid('a <Segment> holds no model');
  if (sharesTarget && isClassification(element) !== Boolean(outer.classes))
    unsupported('an ensemble that mixes classification and regression');
  const target = targetOf(element);
  const isSameTarget = sharesTarget || (target !== undefined && target === targetOf(outer.element));
  return open(element, outer.scope, isSameTarget ? outer.classes : undefined);
}

export function run(model: Model): Result {
  const { tag, attributes } = model.element;
  if (attributes.isScorable === 'false') invalid(`the <${tag}> says that it is not for scoring`);
  return within(`the <${tag}>`, () => withOutputs(withTargets(MODELS[tag]?.(model) as Prediction, model), model));
}
