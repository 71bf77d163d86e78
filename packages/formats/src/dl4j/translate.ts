import { invalid, type Named, unsupported, type Value, within } from '@inferloom/graph/build';
import { activationOf, isActivation } from './activations';
import { TRANSLATORS, translatorOf } from './layers/all';
import type { Context } from './layers/translator';
import { WRAPPED_KEYS } from './layers/wrappers';
import type { Network } from './network';
import type { Settings } from './settings';

const MAX_NAMED = 20;

/** A loss, an updater and their like are never read, so they may be of any class. */
function unknownClasses(settings: Settings): string[] {
  if (!TRANSLATORS.has(settings.type)) return [settings.type];
  const activations = [activationOf(settings), ...settings.parts('gateActivationFn')];
  const nested = [...WRAPPED_KEYS, 'inputPreProcessors'].flatMap((key) => settings.parts(key));
  return [
    ...activations.filter((each) => !isActivation(each)).map(({ type }) => type),
    ...nested.flatMap(unknownClasses),
  ];
}

/** Names all that is missing at once, each with the first layer that has it. */
export function checkClasses({ vertices }: Network): void {
  const missing = new Map<string, string>();
  for (const { label, stages } of vertices) {
    for (const type of within(label, () => stages.flatMap(unknownClasses)))
      if (!missing.has(type)) missing.set(type, `"${type}" in ${label}`);
  }
  if (missing.size > 0) unsupported(`the class ${[...missing.values()].slice(0, MAX_NAMED).join(', ')}`);
}

/** Gives the outputs. `fed` are the inputs, after the normaliser. */
export function translate(
  { vertices, outputs }: Network,
  fed: Map<string, Value>,
  shared: Pick<Context, 'parameters' | 'budget' | 'savedWith'>,
): Named[] {
  const { parameters, budget } = shared;
  const values = new Map(fed);
  const valueNamed = (name: string): Value => values.get(name) ?? invalid(`nothing before it gives "${name}"`);

  function build(settings: Settings, inputs: Value[], mask?: Value): Value {
    const x = inputs[0] ?? invalid('it has no input');
    budget.spendLayers(inputs.length);
    const inner = (wrapped: Settings, given: Value, own?: Value): Value => build(wrapped, [given], own);
    return translatorOf(settings).build({ ...shared, settings, x, inputs, fed, mask, inner });
  }

  for (const { name, label, sources, stages } of vertices) {
    within(label, () => {
      const [result] = stages.reduce((inputs, stage) => [build(stage, inputs)], sources.map(valueNamed));
      values.set(name, result as Value);
    });
  }
  parameters.checkAllTaken();
  return outputs.map(([name, vertex]) => ({ name, value: within(`the output "${name}"`, () => valueNamed(vertex)) }));
}
