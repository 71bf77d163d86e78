import { unsupported } from '@inferloom/graph/errors';
import { words } from '../tables';
import { EXPRESSIONS } from './expressions';
import { builtIn } from './functions';
import { MODELS } from './model';
import { KERNELS } from './models/svm';
import { FEATURES } from './outputs';
import { PREDICATES } from './predicates';
import { all, type Element, optional } from './xml';

const TAGS = new Set([
  ...[MODELS, EXPRESSIONS, PREDICATES, KERNELS].flatMap(Object.keys),
  ...words(`PMML DataDictionary DataField Value Interval MiningSchema MiningField Targets Target TargetValue Output
    OutputField TransformationDictionary LocalTransformations DerivedField DefineFunction ParameterField LinearNorm
    DiscretizeBin FieldColumnPair InlineTable row Array Segmentation Segment Node ScoreDistribution RegressionTable
    NumericPredictor CategoricalPredictor PredictorTerm ParameterList Parameter FactorList CovariateList Predictor
    PPMatrix PPCell ParamMatrix PCell NeuralInputs NeuralInput NeuralLayer Neuron Con NeuralOutputs NeuralOutput
    VectorDictionary VectorFields VectorInstance REAL-SparseArray Indices REAL-Entries SupportVectorMachine
    SupportVectors SupportVector Coefficients Coefficient`),
]);

const OUTLIERS = words('asIs asMissingValues asExtremeValues');

/** The values that are read of each attribute, by element. Those that choose from a table are checked there. */
const OPTIONS = new Map<string, Record<string, string[]>>(
  Object.entries<Record<string, string[]>>({
    MiningField: { outliers: OUTLIERS, invalidValueTreatment: words('returnInvalid asIs asMissing asValue') },
    NormContinuous: { outliers: OUTLIERS },
    OutputField: { feature: Object.keys(FEATURES) },
    TreeModel: {
      missingValueStrategy: words('none lastPrediction nullPrediction defaultChild'),
      noTrueChildStrategy: words('returnNullPrediction returnLastPrediction'),
    },
    Segmentation: {
      multipleModelMethod: words(
        'sum weightedSum average weightedAverage median majorityVote weightedMajorityVote selectFirst modelChain',
      ),
      missingPredictionTreatment: words('continue skipSegment returnMissing'),
    },
    GeneralRegressionModel: {
      modelType: words('regression generalLinear generalizedLinear multinomialLogistic ordinalMultinomial'),
    },
    SupportVectorMachineModel: { svmRepresentation: words('SupportVectors Coefficients') },
  }),
);

/** Names all that is missing at once. */
export function checkSupport(root: Element): void {
  const missing = new Set<string>();
  const own = new Set(all(root, 'TransformationDictionary', 'DefineFunction').map(({ attributes }) => attributes.name));
  function visit(element: Element): void {
    const { tag, attributes, children } = element;
    if (!TAGS.has(tag)) return void missing.add(`<${tag}>`);
    const options = OPTIONS.get(tag);
    for (const name in options) {
      const value = optional(element, name);
      if (value !== undefined && !options[name]?.includes(value)) missing.add(`${name}="${value}"`);
    }
    const called = tag === 'Apply' ? attributes.function : undefined;
    if (called !== undefined && !own.has(called) && !builtIn(called)) missing.add(`function="${called}"`);
    if (tag !== 'row') children.forEach(visit);
  }
  visit(root);
  if (missing.size > 0) unsupported(`the use of ${[...missing].join(', ')}`);
}
