import { all, entriesOf, parsePmml } from '../../../packages/formats/src/pmml/xml';

export function seeded(seed) {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return Object.assign(random, { pick: (items) => items[Math.floor(random() * items.length)] });
}

const everything = (element) => [element, ...element.children.flatMap(everything)];

/** Records for a model: ordinary values, the file's own thresholds and their neighbours, unseen values and nulls. */
export function rowsFor(bytes, count, oddShare = 0.04) {
  const root = parsePmml(bytes);
  const elements = everything(root);
  const random = seeded(count);
  const schema = elements.find(({ tag }) => tag === 'MiningSchema');
  const active = schema.children.filter(({ attributes }) => (attributes.usageType ?? 'active') === 'active');
  const makers = active.map(({ attributes: { name } }) => {
    const field = all(root, 'DataDictionary', 'DataField').find(({ attributes }) => attributes.name === name);
    const { dataType } = field.attributes;
    const listed = all(field, 'Value')
      .map(({ attributes }) => attributes.value)
      .filter((value) => value !== 'NaN');
    const tests = elements.filter(({ attributes }) =>
      [name, `float(${name})`, `double(${name})`].includes(attributes.field),
    );
    const mentioned = tests.flatMap((test) => test.attributes.value ?? all(test, 'Array').flatMap(entriesOf));
    const { leftMargin = -2.5, rightMargin = 2.5 } = all(field, 'Interval')[0]?.attributes ?? {};
    const marks = [...mentioned, ...listed];
    function make() {
      const isOdd = random() < oddShare;
      if (dataType === 'boolean') return random.pick(['true', 'false']);
      if (dataType === 'string')
        return isOdd ? 'unseen' : random.pick(listed.length ? listed : [...mentioned, 'red', 'green']);
      if (field.attributes.optype !== 'continuous' && listed.length > 0)
        return isOdd ? 77 : Number(random.pick(listed));
      const number = Number(leftMargin) + (isOdd ? 3 * random() - 1 : random()) * (rightMargin - leftMargin);
      const near = Number(random.pick(marks) ?? number) * (1 + random.pick([0, 0, 2e-16, -2e-16, 5e-8, -5e-8]));
      const value = random() < 0.3 ? near : number;
      return dataType === 'integer' ? Math.round(value) : value;
    }
    return [name, () => (random() < oddShare ? null : make())];
  });
  return Array.from({ length: count }, () => Object.fromEntries(makers.map(([name, make]) => [name, make()])));
}

export function tensorsOf(ports, rows) {
  const tensor = ({ name, type }) => {
    const data =
      type === 'string'
        ? rows.map((row) => row[name] ?? '')
        : Float64Array.from(rows, (row) => row[name] ?? Number.NaN);
    return { type, shape: [rows.length], data };
  };
  return Object.fromEntries(ports.map((port) => [port.name, tensor(port)]));
}

export function recordsOf(tensors) {
  const cell = (value) => (value === '' || Number.isNaN(value) ? null : value);
  const columns = Object.entries(tensors);
  return Array.from(columns[0][1].data, (_, row) =>
    Object.fromEntries(columns.map(([name, { data }]) => [name, cell(data[row])])),
  );
}

/** Where our records are not JPMML's. Which of two classes that tie wins is left open. */
export function differences(actual, expected, rows, tolerance, takesMissing = false) {
  return expected.flatMap((wanted, index) => {
    const got = actual[index];
    const shares = Object.entries(got).flatMap(([name, value]) => (name.startsWith('probability(') ? value : []));
    const isTie = shares.filter((share) => share !== null && share > Math.max(...shares) - 1e-9).length > 1;
    const isSame = ([name, value]) => {
      if (value === null || value === 'NaN') return (got[name] ?? null) === null;
      if (typeof got[name] === 'number')
        return got[name] === Number(value) || Math.abs(got[name] - value) <= tolerance * Math.max(1, Math.abs(value));
      if (got[name] === undefined) return name.startsWith('probability(');
      return got[name] === String(value) || (got[name] !== null && (Number(got[name]) === value || isTie));
    };
    // JPMML throws where a function lacks a value. Here the model's own rule for a missing value comes next.
    if (takesMissing && /^MissingArgument/.test(wanted._error) && !got._error) return [];
    // With no rule for a missing value, JPMML throws or predicts nothing, by the kind of model. Both are errors here.
    const hasNoRule = Object.values(wanted)[0] === null && Object.values(rows[index]).includes(null);
    const mayHaveNoRule = Object.values(wanted)[0] === null && /is missing, and/.test(got._error);
    const isRight =
      wanted._error || hasNoRule || mayHaveNoRule
        ? Boolean(got._error)
        : !got._error && Object.entries(wanted).every(isSame);
    return isRight ? [] : { row: rows[index], wrong: Object.entries(wanted).filter((entry) => !isSame(entry)), got };
  });
}
