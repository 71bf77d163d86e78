import { quoted } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value, within } from '@inferloom/graph/build';
import { layerInputs } from '../layer-inputs';
import { XmlAttributes } from './attributes';
import { constantReader } from './constants';
import type { Layer, Net } from './document';
import { TRANSLATORS } from './layers/all';
import type { Translator } from './layers/operands';

const NEWEST_OPSET = 17;
/** These never read the elements of their weights, so the budget does not charge for them. */
const PASSES_WEIGHTS = /MatMul|Convolution|Cell/;

/** OpenVINO takes types in any letter case, and its releases have spelt some in two ways. */
const BY_TYPE = new Map([...TRANSLATORS].map(([type, translator]) => [type.toLowerCase(), translator]));
const ENDPOINT_TYPES = new Set(['Parameter', 'Result', 'ReadValue', 'Assign']);

const opsetOf = ({ version }: Layer): number => Number(/^opset(\d+)$/.exec(version)?.[1]);

const sourcesOf = ({ sources }: Layer): Layer[] => sources.map(({ layer }) => layer);
const onCycle = ({ name }: Layer): never => invalid(`the layer "${name}" is in a cycle`);

export const everyLayer = (layers: Layer[]): Layer[] =>
  layers.flatMap((layer) => [layer, ...everyLayer(layer.body ?? [])]);

/** Names all that is missing at once, before the weights are fetched. */
export function checkTypes({ layers }: Net): void {
  const missing = everyLayer(layers).flatMap((layer) => {
    const { type, version } = layer;
    if (!BY_TYPE.has(type.toLowerCase()) && !ENDPOINT_TYPES.has(type) && type !== 'Const') return type;
    return opsetOf(layer) <= NEWEST_OPSET ? [] : `${type} of ${version}`;
  });
  if (missing.length > 0) unsupported(`the layer type ${quoted([...new Set(missing)])}`);
}

/** Takes the values of the Parameter and ReadValue layers, and gives those of the Result and Assign layers. */
export function translate(
  net: Net,
  bin: Uint8Array,
  parameters: Map<Layer, Value>,
  remedy?: string,
): Map<Layer, Value> {
  const readConstant = constantReader(bin);
  const done = new Map<Layer, { inputs: Value[]; outputs: Value[] }>();
  const budget = new g.Budget(bin.length);

  function translateLayer(layer: Layer, inputs: Value[]): Value[] {
    const attributes = new XmlAttributes(layer.data);
    const translator: Translator = BY_TYPE.get(layer.type.toLowerCase()) ?? (() => readConstant(attributes));
    const outputs = [translator({ layer, opset: opsetOf(layer), attributes, run, ...layerInputs(inputs) })].flat();
    // Version 10 keeps attributes of the original framework, which OpenVINO's operations do not have or read.
    if (net.version > 10 && attributes.unread.length > 0) unsupported(`the attribute ${quoted(attributes.unread)}`);
    budget.spend(PASSES_WEIGHTS.test(layer.type) ? [] : inputs, outputs);
    return outputs;
  }

  function run(layers: Layer[], given: Map<Layer, Value>): Map<Layer, Value> {
    const results = new Map<Layer, Value>();
    budget.spendLayers(layers.length);
    for (const layer of g.sourcesFirst(layers, sourcesOf, onCycle)) {
      const step = (): void => {
        const inputs = layer.sources.map(
          ({ layer: from, index }) =>
            done.get(from)?.outputs[index] ?? unsupported(`output ${index} of the ${from.type} "${from.name}"`),
        );
        const last = done.get(layer)?.inputs;
        if (layer.type === 'Result' || layer.type === 'Assign') {
          results.set(layer, inputs[0] ?? invalid('it has no input'));
          done.set(layer, { inputs, outputs: inputs });
        } else if (ENDPOINT_TYPES.has(layer.type)) {
          done.set(layer, { inputs, outputs: [given.get(layer) ?? unsupported(`a ${layer.type} that nothing feeds`)] });
          budget.spend(inputs, []);
          if (layer.type === 'ReadValue') checkStart(inputs[0]);
        } else if (!last || inputs.some((value, index) => value !== last[index])) {
          // The steps of a loop share whatever does not change, such as weights.
          done.set(layer, { inputs, outputs: translateLayer(layer, inputs) });
        }
      };
      within(`the ${layer.type} "${layer.name}"`, step, layer.type === 'Const' ? {} : { 'invalid-model': remedy });
    }
    return results;
  }

  return run(net.layers, parameters);
}

/** The caller feeds a state, and is told to start it with zeros. */
function checkStart(start: Value | undefined): void {
  const isZeros = start?.data && Array.from(start.data).every((element) => element === 0);
  if (start && !isZeros) unsupported('a state that does not start as zeros');
}
