import type { ModelFiles, ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Remedies, within } from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import { parseNet } from './document';
import { readInputs, readOutputs, widened } from './ports';
import { checkTypes, everyLayer, translate } from './translate';

const REMEDIES: Remedies = {
  'invalid-model': 'If the .xml or its .bin was cut off or altered, get both again.',
  'unsupported-model':
    'See docs/reference/formats/openvino.md for what is. The ONNX file that the IR was made from may run as it is.',
};
const RESHAPED = 'Give "shapes" that the network can take: it may have sizes of its own built in.';

/** Translates an OpenVINO IR, given its .xml. The weights are in the .bin of the same name. */
export async function readOpenVino(files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const { address, name = 'model' } = files;
  const inFile = <T>(work: () => T): T => within(address, work, REMEDIES);
  const { net, inputs } = inFile(() => {
    const net = parseNet(files.bytes);
    checkTypes(net);
    return { net, inputs: readInputs(net, options) };
  });
  const hasWeights = everyLayer(net.layers).some(({ type }) => type === 'Const');
  const bin = hasWeights ? await files.beside(`${name.replace(/\.xml$/i, '')}.bin`) : new Uint8Array();

  return inFile(() => {
    const parameters = new Map(inputs.map(({ layer, value }) => [layer, widened(value)]));
    const outputs = readOutputs(net, translate(net, bin, parameters, options.shapes && RESHAPED), inputs);
    return { runnable: g.buildModel(inputs, outputs) };
  });
}
