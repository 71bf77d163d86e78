import { seeded } from './rows';

// Files for the parts of PMML that other tools write (R, SPSS, SAS, KNIME) and sklearn2pmml does not.

export const tag = (name, attributes = {}, ...children) =>
  `<${name}${Object.entries(attributes)
    .flatMap(([key, value]) => (value === undefined ? [] : ` ${key}="${value}"`))
    .join('')}>${children.flat(9).join('')}</${name}>`;

const COLOURS = ['red', 'green', 'deep blue', 'grün'];
const GRADES = ['low', 'mid', 'high'];
const values = (texts, property) => texts.map((value) => tag('Value', { value, property }));
const dataField = (name, optype, dataType, ...more) => tag('DataField', { name, optype, dataType }, more);
const DICTIONARY = [
  dataField('x', 'continuous', 'double'),
  dataField('y', 'continuous', 'float'),
  dataField(
    'n',
    'continuous',
    'integer',
    tag('Interval', { closure: 'closedOpen', leftMargin: -4, rightMargin: 90 }),
    values([3], 'missing'),
  ),
  dataField('colour', 'categorical', 'string', values(COLOURS), values(['NA'], 'missing')),
  dataField('grade', 'ordinal', 'string', values(GRADES)),
  dataField('flag', 'categorical', 'boolean'),
  dataField('amount', 'continuous', 'double'),
  dataField('kind', 'categorical', 'string', values(['a', 'b', 'c'])),
  dataField('sold', 'categorical', 'integer', values([0, 1])),
  dataField('rank', 'ordinal', 'string', values(['a', 'b', 'c'])),
];
const LENIENT = {
  n: { invalidValueTreatment: 'asMissing' },
  colour: { invalidValueTreatment: 'asIs' },
  grade: { invalidValueTreatment: 'asMissing' },
};

export const pmml = (model, ...transforms) =>
  tag(
    'PMML',
    { xmlns: 'http://www.dmg.org/PMML-4_4', version: '4.4' },
    tag('Header'),
    tag('DataDictionary', {}, DICTIONARY),
    tag('TransformationDictionary', {}, transforms),
    model,
  );

export function model(name, target, { fields = LENIENT, ...attributes }, ...children) {
  const active = ['x', 'y', 'n', 'colour', 'grade', 'flag'].map((field) =>
    tag('MiningField', { name: field, ...fields[field] }),
  );
  const schema = tag('MiningSchema', {}, active, tag('MiningField', { name: target, usageType: 'target' }));
  return tag(
    name,
    { functionName: target === 'amount' ? 'regression' : 'classification', ...attributes },
    schema,
    children,
  );
}

const random = seeded(1);
const weight = () => (random() * 2 - 1).toFixed(3);
export const ref = (field, more) => tag('FieldRef', { field, ...more });
export const apply = (name, ...operands) =>
  tag('Apply', typeof name === 'string' ? { function: name } : name, operands);
const constant = (text, dataType) => tag('Constant', { dataType }, text);
const simple = (field, operator, value) => tag('SimplePredicate', { field, operator, value });
const among = (field, type, members) =>
  tag(
    'SimpleSetPredicate',
    { field, booleanOperator: random.pick(['isIn', 'isNotIn']) },
    tag('Array', { type }, members.join(' ')),
  );
const ORDERS = ['lessThan', 'lessOrEqual', 'greaterThan', 'greaterOrEqual'];

function predicate(depth = 0) {
  const some = (items) => [random.pick(items), ...items.filter(() => random() < 0.4)];
  const kinds = [
    () => simple(random.pick(['x', 'y']), random.pick(ORDERS), weight()),
    () => simple('x', random.pick(ORDERS), weight()),
    () => simple('grade', random.pick(ORDERS), random.pick(GRADES)),
    () => simple('colour', random.pick(['equal', 'notEqual']), random.pick(COLOURS)),
    () => simple('flag', 'equal', 'true'),
    () => simple(random.pick(['x', 'colour']), random.pick(['isMissing', 'isNotMissing'])),
    () =>
      among(
        'colour',
        'string',
        some(COLOURS).map((text) => `"${text}"`),
      ),
    () => among('n', 'int', some([-2, 0, 1, 2, 31, 32, 33, 63, 64, 65, 80])),
    () =>
      tag(
        'CompoundPredicate',
        { booleanOperator: random.pick(['and', 'or', 'xor', 'surrogate']) },
        predicate(depth + 1),
        predicate(depth + 1),
      ),
  ];
  return random.pick(depth > 1 ? kinds.slice(0, -1) : kinds)();
}

function node(target, test, depth, id) {
  const limit = weight();
  const pair = () => [simple('x', 'lessOrEqual', limit), simple('x', 'greaterThan', limit)];
  const splits = [
    pair,
    () => [predicate(), tag('True')],
    () => [predicate(), predicate(), random.pick([predicate(), tag('True'), tag('False')])],
  ];
  const children =
    depth > 0
      ? random
          .pick(splits)()
          .map((each, index) => node(target, each, depth - 1, `${id}.${index}`))
      : [];
  const counts = ['a', 'b', 'c'].map((value) => ({
    value,
    recordCount: 1 + Math.floor(random() * 999),
    confidence: random().toFixed(2),
  }));
  const score = target === 'amount' ? weight() : counts.toSorted((a, b) => b.recordCount - a.recordCount)[0].value;
  const shares = target === 'amount' ? [] : counts.map((each) => tag('ScoreDistribution', each));
  return tag(
    'Node',
    { id, score, defaultChild: depth > 0 ? `${id}.${random.pick([0, 1])}` : undefined },
    test,
    shares,
    children,
  );
}

const tree = (target, options, ...more) => model('TreeModel', target, options, more, node(target, tag('True'), 3, '0'));
const outputs = (...fields) =>
  tag(
    'Output',
    {},
    fields.map(([attributes, ...inner]) => tag('OutputField', attributes, inner)),
  );

const table = (targetCategory) =>
  tag(
    'RegressionTable',
    { intercept: weight(), targetCategory },
    tag('NumericPredictor', { name: 'x', coefficient: weight() }),
    tag('NumericPredictor', { name: 'y', coefficient: weight(), exponent: 2 }),
    COLOURS.slice(1).map((value) => tag('CategoricalPredictor', { name: 'colour', value, coefficient: weight() })),
    tag('CategoricalPredictor', { name: 'flag', value: 'true', coefficient: weight() }),
    tag('PredictorTerm', { coefficient: weight() }, ref('x'), ref('y')),
  );
const CLASSES = { amount: [undefined], kind: ['c', 'a', 'b'], rank: ['a', 'b', 'c'], sold: [1, 0] };
export const regression = (target, options = {}, ...more) =>
  model('RegressionModel', target, options, more, CLASSES[target].map(table));

function general(target, options) {
  const cells = [
    ['p1', 'x', 1],
    ['p2', 'colour', 'red'],
    ['p3', 'colour', 'green'],
    ['p3', 'y', 2],
  ];
  const isShared = (name) => options.modelType === 'ordinalMultinomial' && name !== 'p0';
  const labels = { amount: [undefined], sold: [1] }[target] ?? ['a', 'b'];
  const names = ['p0', 'p1', 'p2', 'p3'];
  const betas = names.flatMap((parameterName) =>
    (isShared(parameterName) ? [undefined] : labels).map((targetCategory, index) =>
      tag('PCell', { parameterName, targetCategory, beta: parameterName === 'p0' ? index - 1.5 : weight() / 9 }),
    ),
  );
  return model(
    'GeneralRegressionModel',
    target,
    options,
    tag(
      'ParameterList',
      {},
      names.map((name) => tag('Parameter', { name })),
    ),
    tag('FactorList', {}, tag('Predictor', { name: 'colour' })),
    tag(
      'CovariateList',
      {},
      ['x', 'y'].map((name) => tag('Predictor', { name })),
    ),
    tag(
      'PPMatrix',
      {},
      cells.map(([parameterName, predictorName, value]) => tag('PPCell', { parameterName, predictorName, value })),
    ),
    tag('ParamMatrix', {}, betas),
  );
}

const derived = (expression, more) =>
  tag('DerivedField', { optype: 'continuous', dataType: 'double', ...more }, expression);
const norm = (field, more) =>
  tag(
    'NormContinuous',
    { field, ...more },
    [
      [-1, 0],
      [0.5, 0.2],
      [2, 1],
    ].map(([orig, to]) => tag('LinearNorm', { orig, norm: to })),
  );

function network(activationFunction) {
  const neuron = (id, from) =>
    tag(
      'Neuron',
      { id, bias: weight() },
      from.map((each) => tag('Con', { from: each, weight: weight() })),
    );
  // JPMML does not extrapolate an output.
  const target = tag(
    'NormContinuous',
    { field: 'amount' },
    [
      [-5, -9999],
      [1, 0],
      [90, 9999],
    ].map(([orig, to]) => tag('LinearNorm', { orig, norm: to })),
  );
  const inputs = [norm('x'), tag('NormDiscrete', { field: 'colour', value: 'red' })];
  return model(
    'NeuralNetwork',
    'amount',
    { activationFunction, threshold: 0.1 },
    tag(
      'NeuralInputs',
      {},
      inputs.map((each, id) => tag('NeuralInput', { id }, derived(each))),
    ),
    tag('NeuralLayer', {}, neuron(2, [0, 1]), neuron(3, [1, 0])),
    tag('NeuralLayer', { activationFunction: 'identity' }, neuron(4, [0, 2, 3])),
    tag('NeuralOutputs', {}, tag('NeuralOutput', { outputNeuron: 4 }, derived(target))),
  );
}

function ensemble(target, options, make, isConditional = true) {
  const segments = [0, 1, 2, 3, 4].map((id) =>
    tag(
      'Segment',
      { id, weight: /weighted/.test(options.multipleModelMethod) ? (1 + random()).toFixed(3) : undefined },
      isConditional && id < 2 ? predicate() : tag('True'),
      make(id),
    ),
  );
  return model('MiningModel', target, {}, tag('Segmentation', options, segments));
}

function expressions() {
  const bin = (binValue, closure, leftMargin, rightMargin) =>
    tag('DiscretizeBin', { binValue }, tag('Interval', { closure, leftMargin, rightMargin }));
  const row = (c, g, out) => tag('row', {}, tag('c', {}, c), tag('g', {}, g), tag('out', {}, out));
  const [x, y, n] = [ref('x'), ref('y'), ref('n')];
  const [positive, small] = [apply('+', apply('abs', x), constant(0.5)), apply('/', apply('sin', x), constant('1.1'))];
  // JPMML throws where a comparison meets a missing value.
  const [someX, someN, colour] = [
    apply('sum', x, constant('-0.5')),
    apply('sum', n, constant(1)),
    ref('colour', { mapMissingTo: 'red' }),
  ];
  const tests = [apply('lessThan', someX, someN), apply('equal', colour, constant('red'))];
  const numbers = [
    ...['+', '-', '*', 'min', 'max', 'sum', 'avg', 'product', 'threshold', 'hypot'].map((name) => apply(name, x, y)),
    ...[
      'abs',
      'floor',
      'ceil',
      'round',
      'rint',
      'exp',
      'expm1',
      'cos',
      'tan',
      'atan',
      'sinh',
      'cosh',
      'tanh',
      'stdNormalCDF',
    ].map((name) => apply(name, x)),
    ...['ln', 'ln1p', 'log10', 'sqrt'].map((name) => apply(name, positive)),
    ...['asin', 'acos'].map((name) => apply(name, small)),
    ...['/', 'modulo'].map((name) => apply(name, n, constant(7))),
    apply('*', y, y),
    apply('pow', positive, y),
    apply('twice', x),
    ref('shared'),
    ref('x', { mapMissingTo: 4 }),
    apply({ function: '+', mapMissingTo: 8 }, x, y),
    apply({ function: '+', defaultValue: 9 }, x, y),
    apply('if', tests[0], x),
    apply({ function: 'if', defaultValue: 5 }, ref('flag'), x, n),
    apply({ function: 'if', mapMissingTo: 6 }, ref('flag'), x, n),
    ...['asIs', 'asMissingValues', 'asExtremeValues'].map((outliers) => norm('x', { outliers, mapMissingTo: 7 })),
    tag('NormDiscrete', { field: 'n', value: 2, mapMissingTo: -1 }),
  ];
  const truths = [
    ...['equal', 'notEqual', ...ORDERS].map((name) => apply(name, someN, constant(2))),
    ...['and', 'or'].map((name) => apply(name, tests)),
    apply('not', ref('flag', { mapMissingTo: 'false' })),
    ...['isMissing', 'isNotMissing'].map((name) => apply(name, ref('colour'))),
    ...['isIn', 'isNotIn'].map((name) => apply(name, colour, constant('red'), constant('grün'))),
  ];
  const texts = [
    tag(
      'Discretize',
      { field: 'x', mapMissingTo: 'none', defaultValue: 'far' },
      bin('below', 'openOpen', undefined, 0),
      bin('near', 'closedClosed', 0, 1),
    ),
    tag(
      'MapValues',
      { outputColumn: 'out', defaultValue: 'other', mapMissingTo: 'none' },
      tag('FieldColumnPair', { field: 'colour', column: 'c' }),
      tag('FieldColumnPair', { field: 'grade', column: 'g' }),
      tag('InlineTable', {}, row('red', 'low', 'one'), row('red', 'high', 'two'), row('grün', 'low', 'three')),
    ),
    apply('if', tests[0], constant('yes'), ref('grade')),
  ];
  const fields = Object.entries({ double: numbers, boolean: truths, string: texts }).flatMap(([dataType, list]) =>
    list.map((each, index) => [
      {
        name: `${dataType} ${index}`,
        dataType,
        optype: dataType === 'double' ? 'continuous' : 'categorical',
        feature: 'transformedValue',
      },
      each,
    ]),
  );
  const twice = tag(
    'DefineFunction',
    { name: 'twice', optype: 'continuous', dataType: 'double' },
    tag('ParameterField', { name: 'v' }),
    apply('*', ref('v'), constant(2)),
  );
  return pmml(regression('amount', {}, outputs(...fields)), twice, derived(apply('twice', y), { name: 'shared' }));
}

function cases() {
  const found = {};
  const add = (name, xml) => Object.assign(found, { [name]: pmml(xml) });
  const extras = outputs(
    [{ name: 'node', feature: 'entityId', dataType: 'string' }],
    [{ name: 'best', feature: 'probability', dataType: 'double' }],
    [{ name: 'trust', feature: 'confidence', value: 'b', dataType: 'double' }],
  );
  for (const missingValueStrategy of ['none', 'lastPrediction', 'nullPrediction', 'defaultChild'])
    for (const noTrueChildStrategy of ['returnNullPrediction', 'returnLastPrediction']) {
      const options = { missingValueStrategy, noTrueChildStrategy };
      add(`tree ${missingValueStrategy} ${noTrueChildStrategy}`, tree('kind', options, extras));
      add(
        `trees ${missingValueStrategy} ${noTrueChildStrategy}`,
        ensemble(
          'amount',
          { multipleModelMethod: 'sum', missingPredictionTreatment: 'skipSegment' },
          () => tree('amount', options),
          false,
        ),
      );
    }
  const methods = {
    amount: ['weightedSum', 'average', 'weightedAverage', 'median', 'selectFirst'],
    kind: ['majorityVote', 'weightedMajorityVote', 'weightedAverage', 'selectFirst'],
  };
  for (const [target, names] of Object.entries(methods))
    for (const multipleModelMethod of names)
      for (const missingPredictionTreatment of multipleModelMethod === 'selectFirst'
        ? ['continue']
        : ['continue', 'skipSegment', 'returnMissing']) {
        const member = (id) =>
          id === 1
            ? regression(target, { normalizationMethod: 'softmax' })
            : tree(target, {
                missingValueStrategy: id === 4 ? 'nullPrediction' : 'none',
                noTrueChildStrategy: 'returnLastPrediction',
              });
        add(
          `${target} ${multipleModelMethod} ${missingPredictionTreatment}`,
          ensemble(target, { multipleModelMethod, missingPredictionTreatment, missingThreshold: 0.3 }, member),
        );
      }
  const links = ['logit', 'probit', 'cloglog', 'loglog', 'cauchit'];
  for (const [target, names] of Object.entries({
    amount: [...links, 'softmax', 'exp'],
    sold: [...links, 'none'],
    kind: ['softmax', 'simplemax', 'none'],
    rank: ['logit'],
  }))
    for (const normalizationMethod of names)
      add(`regression ${target} ${normalizationMethod}`, regression(target, { normalizationMethod }));
  for (const linkFunction of ['identity', 'log', 'logc', 'negbin', 'power', 'oddspower', ...links.slice(0, 4)])
    add(
      `general ${linkFunction}`,
      general('amount', {
        modelType: 'generalizedLinear',
        linkFunction,
        linkParameter: 0.25,
        distParameter: 2,
        offsetValue: 0.2,
        trialsValue: 3,
      }),
    );
  add('general binomial', general('sold', { modelType: 'generalizedLinear', linkFunction: 'logit' }));
  add('general multinomial', general('kind', { modelType: 'multinomialLogistic' }));
  add('general ordinal', general('rank', { modelType: 'ordinalMultinomial', cumulativeLink: 'probit' }));
  for (const name of [
    'threshold',
    'exponential',
    'reciprocal',
    'square',
    'Gauss',
    'sine',
    'cosine',
    'Elliott',
    'arctan',
    'rectifier',
  ])
    add(`network ${name}`, network(name));
  const target = tag(
    'Target',
    { field: 'amount', min: -1, max: 1, rescaleFactor: 10, rescaleConstant: 3, castInteger: 'round' },
    tag('TargetValue', { defaultValue: 42 }),
  );
  add('targets', regression('amount', {}, tag('Targets', {}, target)));
  const priors = [0.2, 0.5, 0.3].map((priorProbability, index) =>
    tag('TargetValue', { value: 'abc'[index], displayValue: `Class ${index}`, priorProbability }),
  );
  add(
    'priors',
    regression(
      'kind',
      { normalizationMethod: 'softmax' },
      outputs([{ name: 'shown', feature: 'predictedDisplayValue', dataType: 'string' }]),
      tag('Targets', {}, tag('Target', { field: 'kind' }, priors)),
    ),
  );
  const fields = {
    x: { outliers: 'asExtremeValues', lowValue: -1, highValue: 1, missingValueReplacement: 0.5 },
    y: { outliers: 'asMissingValues', lowValue: -2, highValue: 2, missingValueReplacement: 0.1 },
    colour: { invalidValueTreatment: 'asValue', invalidValueReplacement: 'green' },
    flag: { missingValueTreatment: 'returnInvalid' },
  };
  add('treatments', regression('amount', { fields }));
  return { ...found, expressions: expressions() };
}

export const WRITTEN = cases();
