import { ARRAY_OF, type ElementType, locate, suggest, type Tensor } from '@inferloom/core';
import { tensorCounter } from '@inferloom/runtime/hosting/limits';
import type { RequestContext } from '../request-context';
import { badRequest, truncated } from '../status';
import type { InputTensor } from './raw';
import type { Servable } from './servable';

export const MAX_DIMENSIONS = 32;
/** About what a string takes, beside its content. */
const STRING_BYTES = 128;

export const bytesEach = (type: ElementType): number =>
  type === 'string' ? STRING_BYTES : ARRAY_OF[type].BYTES_PER_ELEMENT;

function find<Port extends { name: string; aliases?: string[] }>(ports: Port[], asked: string, noun: string): Port {
  const port = ports.find(({ name }) => name === asked) ?? ports.find(({ aliases }) => aliases?.includes(asked));
  if (port) return port;
  const [shown, names] = [truncated(asked), ports.map(({ name }) => name)];
  throw badRequest(`There is no ${noun} "${shown}".`, suggest(shown, names, `${noun}s`));
}

function rejectDuplicates(ports: { name: string }[], noun: string): void {
  const duplicate = ports.find((port, index) => ports.indexOf(port) !== index);
  if (duplicate) throw badRequest(`The ${noun} "${duplicate.name}" is there twice.`, 'Name it once.');
}

/** Runs a servable. It gives the outputs that are asked for, in that order and under those names, or else all. */
export async function infer(
  servable: Servable,
  request: RequestContext,
  tensors: InputTensor[],
  asked: string[] = [],
): Promise<[name: string, tensor: Tensor][]> {
  const { limits } = request;
  servable.check?.(tensors);
  const inputs = tensors.map(({ name }) => find(servable.inputs, name, 'input'));
  const outputs = asked.length > 0 ? asked.map((name) => find(servable.outputs, name, 'output')) : servable.outputs;
  rejectDuplicates(inputs, 'input');
  rejectDuplicates(outputs, 'output');
  const countTensor = tensorCounter(limits);
  const values: [string, unknown][] = [];
  for (const [index, input] of inputs.entries()) {
    const { name, type, shape, read } = tensors[index] as InputTensor;
    try {
      if (shape.length > MAX_DIMENSIONS || !shape.every((side) => Number.isSafeInteger(side) && side >= 0)) {
        const remedy = `Give up to ${MAX_DIMENSIONS} whole numbers of 0 or more.`;
        throw badRequest('The shape is not valid.', remedy);
      }
      // It is held in the type that is sent, and then in the one that is taken.
      countTensor(shape, Math.max(bytesEach(type), input.type === 'string' ? 0 : bytesEach(input.type)));
      values.push(await input.read(read(), limits));
    } catch (thrown) {
      throw locate(thrown, { input: name }, 'invalid-input', 'Check the value.');
    }
  }
  const results = await servable.run(request, Object.fromEntries(values), outputs);
  return outputs.map((output, index) => [asked[index] ?? output.name, output.take(results)]);
}
