import { ARRAY_OF, type ElementType, type Port, suggest, type Tensor } from '@inferloom/core';
import { tensorCounter } from '@inferloom/runtime/hosting/limits';
import type { RequestContext } from '../request-context';
import { badRequest, inputError, truncated } from '../status';
import type { InputTensor } from './raw';
import type { Servable } from './servable';

export const MAX_DIMENSIONS = 32;
/** About what a string takes, beside its content. */
const STRING_BYTES = 128;

export const bytesEach = (type: ElementType): number =>
  type === 'string' ? STRING_BYTES : ARRAY_OF[type].BYTES_PER_ELEMENT;

function findPorts<T extends Port>(ports: T[], asked: string[], noun: string): T[] {
  const found = new Set<T>();
  for (const wanted of asked) {
    const port = ports.find(({ name }) => name === wanted) ?? ports.find(({ aliases }) => aliases?.includes(wanted));
    if (!port) {
      const [shown, names] = [truncated(wanted), ports.map(({ name }) => name)];
      throw badRequest(`There is no ${noun} "${shown}".`, suggest(shown, names, `${noun}s`));
    }
    if (found.has(port)) throw badRequest(`The ${noun} "${port.name}" is there twice.`, 'Name it once.');
    found.add(port);
  }
  return [...found];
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
  const sent = tensors.map(({ name }) => name);
  const inputs = findPorts(servable.inputs, sent, 'input');
  const outputs = asked.length > 0 ? findPorts(servable.outputs, asked, 'output') : servable.outputs;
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
      throw inputError(thrown, name);
    }
  }
  const results = await servable.run(request, Object.fromEntries(values), outputs);
  return outputs.map((output, index) => [asked[index] ?? output.name, output.take(results)]);
}
