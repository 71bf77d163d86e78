import { failure, quoted } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Named, unsupported, type Value, within } from '@inferloom/graph/build';
import { groupBy } from '../tables';
import { type Arguments, everyLayer, isModel, type KerasVersion, type Layer } from './config';
import { runFunctional } from './functional';
import { TRANSLATORS } from './layers/all';
import { type Call, KerasTensor, typeNamed } from './layers/call';
import { Options } from './options';
import { leavesOf } from './python-json';

const MAX_LISTED = 12;

const listed = (items: string[], separator: string): string =>
  [...items.slice(0, MAX_LISTED), ...(items.length > MAX_LISTED ? ['…'] : [])].join(separator);
const valuesOf = (tensors: KerasTensor[]): Value[] => tensors.map(({ value }) => value);

/** Names all that is missing at once, before any weight is read. */
export function checkTypes(model: Layer): void {
  const missing = everyLayer(model).filter(
    (layer) => !isModel(layer) && layer.type !== 'InputLayer' && !TRANSLATORS.has(layer.type),
  );
  if (missing.length === 0 && isModel(model)) return;
  const byType = groupBy(isModel(model) ? missing : [model], ({ type }) => [type]);
  const named = [...byType].map(([type, layers]) => `${type} (${quoted(layers.map(({ name }) => name))})`);
  throw failure(
    'unsupported-model',
    `${isModel(model) ? 'these layers are' : 'this kind of model is'} not supported: ${listed(named, ', ')}.`,
    'A Lambda, a custom layer or a subclassed model is Python code, which the file cannot run alone. Rebuild it from the layers in docs/reference/formats/keras.md, or export the model as a SavedModel or to ONNX.',
  );
}

/** Gives the model's outputs, in Keras's order. */
export function translate(model: Layer, inputs: Named[], savedBy: KerasVersion, fileBytes: number): Value[] {
  const budget = new g.Budget(fileBytes);
  const unhandled = new Set<string>();
  const run: Call['run'] = (layer, tensors, changes) => call(layer, { positional: [tensors], named: changes ?? {} });

  function runModel(layer: Layer, tensors: KerasTensor[]): KerasTensor[] {
    if (layer.type === 'Functional') return runFunctional(layer, tensors, savedBy, call);
    return layer.children.reduce((last, child) => (child.type === 'InputLayer' ? last : run(child, last)), tensors);
  }

  function runLayer(layer: Layer, { positional, named }: Arguments, tensors: KerasTensor[]): KerasTensor[] {
    const isOperation = layer.type.includes('.');
    // A TensorFlow function's own dtype is among its arguments.
    const own = layer.type.startsWith('tf.') ? {} : layer.options;
    const options = new Options({ ...own, ...named });
    if (!isOperation) typeNamed(options.get('dtype'));
    let places = 1;
    function argument(place: number, ...names: string[]): unknown {
      places = Math.max(places, place + 1);
      options.ignore(...names);
      return positional[place] ?? names.map((name) => options.get(name)).find((each) => each !== undefined);
    }
    const translator = TRANSLATORS.get(layer.type) ?? invalid('nothing feeds it');
    const results = [translator({ layer, savedBy, options, argument, inputs: tensors, run })].flat();
    // Keras hands a mask to any layer that might take one.
    options.ignore('mask', ...(isOperation ? ['dtype'] : []));
    // In training, dropout is random and a batch norm goes by its batch.
    options.off('training');
    const extra = positional.slice(places).some((each) => each !== null) ? [`argument ${places + 1}`] : [];
    for (const name of [...options.unhandled, ...extra]) unhandled.add(`${name} of the ${layer.type} "${layer.name}"`);
    return results.map((result) => (result instanceof KerasTensor ? result : new KerasTensor(result)));
  }

  function call(layer: Layer, given: Arguments): KerasTensor[] {
    return within(`the ${layer.type} "${layer.name}"`, () => {
      budget.spendLayers(1);
      const tensors = leavesOf(given.positional[0] ?? given.named.inputs).filter((leaf) => leaf instanceof KerasTensor);
      if (isModel(layer) && given.named.training === true) unsupported('training=true');
      const outputs = isModel(layer) ? runModel(layer, masked(tensors, given)) : runLayer(layer, given, tensors);
      budget.spend(layer.weights, valuesOf(outputs));
      return outputs;
    });
  }

  const fed = inputs.map(({ value }) => new KerasTensor(value));
  const outputs = valuesOf(runModel(model, fed));
  return unhandled.size > 0 ? unsupported(`the option ${listed([...unhandled], '; ')}`) : outputs;
}

/** A nested model may be given its inputs' masks by name. */
function masked(tensors: KerasTensor[], { named }: Arguments): KerasTensor[] {
  const masks = leavesOf(named.mask);
  return tensors.map((tensor, at) =>
    masks[at] instanceof KerasTensor ? new KerasTensor(tensor.value, masks[at].value) : tensor,
  );
}
