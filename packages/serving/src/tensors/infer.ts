import { ARRAY_OF, type ElementType, failure, locate, suggest, type Tensor } from '@inferloom/core';
import { tensorCounter } from '@inferloom/runtime/hosting/limits';
import type { Exchange } from '../request-context';
import type { Limits } from '../limits';
import type { WireTensor } from './raw';
import type { Servable } from './servable';

/** One tensor of a request. It is read only once its name and its size have been accepted. */
export interface Offer {
  name: string;
  type: ElementType;
  shape: number[];
  read(): WireTensor;
}

export const MOST_DIMENSIONS = 32;
/** About what a string takes, beside its content. */
const STRING_BYTES = 128;

export const bytesEach = (type: ElementType): number =>
  type === 'string' ? STRING_BYTES : ARRAY_OF[type].BYTES_PER_ELEMENT;

function find<Port extends { name: string; aliases?: string[] }>(ports: Port[], asked: string, noun: string): Port {
  const port = ports.find(({ name }) => name === asked) ?? ports.find(({ aliases }) => aliases?.includes(asked));
  if (port) return port;
  const [shown, names] = [asked.slice(0, 100), ports.map(({ name }) => name)];
  throw failure('invalid-input', `There is no ${noun} "${shown}".`, suggest(shown, names, `${noun}s`));
}

function refuseRepeats(ports: { name: string }[], noun: string): void {
  const twin = ports.find((port, index) => ports.indexOf(port) !== index);
  if (twin) throw failure('invalid-input', `The ${noun} "${twin.name}" is there twice.`, 'Name it once.');
}

/** Runs a servable. It gives the outputs that are asked for, in that order and under those names, or else all. */
export async function infer(
  servable: Servable,
  exchange: Exchange,
  limits: Limits,
  offers: Offer[],
  asked: string[] = [],
): Promise<[name: string, tensor: Tensor][]> {
  servable.check?.(offers);
  const inputs = offers.map(({ name }) => find(servable.inputs, name, 'input'));
  const outputs = asked.length > 0 ? asked.map((name) => find(servable.outputs, name, 'output')) : servable.outputs;
  refuseRepeats(inputs, 'input');
  refuseRepeats(outputs, 'output');
  const countTensor = tensorCounter(limits);
  const values: [string, unknown][] = [];
  for (const [index, input] of inputs.entries()) {
    const { name, type, shape, read } = offers[index] as Offer;
    try {
      if (shape.length > MOST_DIMENSIONS || !shape.every((side) => Number.isSafeInteger(side) && side >= 0)) {
        const remedy = `Give up to ${MOST_DIMENSIONS} whole numbers of 0 or more.`;
        throw failure('invalid-input', 'The shape is not valid.', remedy);
      }
      // It is held in the type that is sent, and then in the one that is taken.
      countTensor(shape, Math.max(bytesEach(type), input.type === 'string' ? 0 : bytesEach(input.type)));
      values.push(await input.read(read(), limits));
    } catch (thrown) {
      throw locate(thrown, { input: name }, 'invalid-input', 'Check the value.');
    }
  }
  const results = await servable.run(exchange, Object.fromEntries(values), outputs);
  return outputs.map((output, index) => [asked[index] ?? output.name, output.take(results)]);
}
