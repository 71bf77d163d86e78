import type { ModelFiles, ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Named, type Remedies, within } from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import type { Zip } from '../zip';
import { inputsOf } from './inputs';
import { parseNetwork } from './network';
import { normalise, readNormaliser, revert, type Scaling } from './normaliser';
import { Parameters } from './parameters';
import { checkClasses, translate } from './translate';

const [CONFIGURATION, COEFFICIENTS, NORMALISER] = ['configuration.json', 'coefficients.bin', 'normalizer.bin'];

const REMEDIES: Remedies = {
  'invalid-model': 'If the zip was cut off or altered, get it again. If the model has "shapes", check them.',
  'unsupported-model': 'See docs/reference/formats/dl4j.md for what is.',
};
const WITHOUT_NORMALISER = 'Set "normaliser: skip" on the model, and scale its inputs yourself.';

export const isDl4j = (zip: Zip): boolean => zip.has(CONFIGURATION);

function inNormaliser<T>(work: () => T): T {
  return within(NORMALISER, work, { 'invalid-model': WITHOUT_NORMALISER, 'unsupported-model': WITHOUT_NORMALISER });
}

function scaled(ports: Named[], scalings: Map<number, Scaling> | undefined, scale: typeof normalise): Named[] {
  return ports.map(({ name, value }, index) => {
    const scaling = scalings?.get(index);
    return { name, value: scaling ? inNormaliser(() => scale(value, scaling)) : value };
  });
}

function read(zip: Zip, options: ReadOptions): ReadModel['runnable'] {
  const network = parseNetwork(zip.read(CONFIGURATION));
  checkClasses(network);
  const inputs = inputsOf(network, options);
  const isApplied = zip.has(NORMALISER) && (options.normaliser ?? 'apply') === 'apply';
  const normaliser = isApplied ? inNormaliser(() => readNormaliser(zip.read(NORMALISER))) : undefined;
  const coefficients = zip.read(COEFFICIENTS);
  const parameters = within(COEFFICIENTS, () => new Parameters(coefficients));

  const fed = new Map(scaled(inputs, normaliser?.features, normalise).map(({ name, value }) => [name, value]));
  const budget = new g.Budget(coefficients.length);
  const outputs = translate(network, fed, { parameters, budget, savedWith: options.savedWith });
  return g.buildModel(inputs, g.sinkTransposes(scaled(outputs, normaliser?.labels, revert)));
}

/** Translates what DL4J's `ModelSerializer` writes: a MultiLayerNetwork or a ComputationGraph. */
export function readDl4j({ address }: ModelFiles, zip: Zip, options: ReadOptions): ReadModel {
  const runnable = within(address, () => read(zip, options), REMEDIES);
  const isSkipped = options.normaliser === 'notice' && zip.has(NORMALISER);
  const notice = `${address}: It has a normaliser, which is not applied: its inputs must be scaled already.`;
  return { runnable, notices: isSkipped ? [notice] : [] };
}
