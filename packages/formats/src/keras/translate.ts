import { failure, quoted } from '@inferloom/core';
import { Budget } from '@inferloom/graph/build/budget';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
import { type Arguments, everyLayer, isModel, type KerasVersion, type Layer } from './config';
import { runFunctional } from './functional';
import { TRANSLATORS } from './layers/all';
import { type Call, KerasTensor, typeNamed } from './layers/call';
import { Options } from './options';
import { leavesOf } from './python-json';

const MAX_LISTED = 12;

/** Names all that is missing at once, before any weight is read. */
export function checkTypes(model: Layer): void {
  const missing = everyLayer(model).filter(
    (layer) => !isModel(layer) && layer.type !== 'InputLayer' && !TRANSLATORS.has(layer.type),
  );
  if (missing.length === 0 && isModel(model)) return;
  const types = [...new Set((isModel(model) ? missing : [model]).map(({ type }) => type))];
  const named = types.slice(0, MAX_LISTED).map((type) => {
    return `${type} (${quoted([model, ...missing].filter((layer) => layer.type === type).map(({ name }) => name))})`;
  });
  throw failure(
    'unsupported-model',
    `${isModel(model) ? 'these layers are' : 'this kind of model is'} not supported: ${named.join(', ')}${types.length > MAX_LISTED ? ', …' : ''}.`,
    'A Lambda, a custom layer or a subclassed model is Python code, which the file cannot run alone. Rebuild it from the layers in docs/reference/formats/keras.md, or export the model as a SavedModel or to ONNX.',
  );
}

/** Gives the model's outputs, in Keras's order. */
export function translate(
  model: Layer,
  inputs: KerasTensor[],
  savedBy: KerasVersion,
  fileBytes: number,
): KerasTensor[] {
  const budget = new Budget(fileBytes);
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
      return [positional[place], ...names.map((name) => options.get(name))].find(
        (each) => each !== undefined && each !== null,
      );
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
      budget.spend(
        layer.weights,
        outputs.map(({ value }) => value),
      );
      return outputs;
    });
  }

  const outputs = runModel(model, inputs);
  const listed = [...unhandled].slice(0, MAX_LISTED).join('; ') + (unhandled.size > MAX_LISTED ? '; …' : '');
  return unhandled.size > 0 ? unsupported(`the option ${listed}`) : outputs;
}

/** A nested model may be given its inputs' masks by name. */
function masked(tensors: KerasTensor[], { named }: Arguments): KerasTensor[] {
  const masks = leavesOf(named.mask);
  return tensors.map((tensor, at) =>
    masks[at] instanceof KerasTensor ? new KerasTensor(tensor.value, masks[at].value) : tensor,
  );
}
