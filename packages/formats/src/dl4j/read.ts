import type { ModelFiles, ReadOptions } from '@inferloom/core';
import { Budget } from '@inferloom/graph/build/budget';
import { sinkTransposes } from '@inferloom/graph/build/sink';
import type { Value } from '@inferloom/graph/build/value';
import type { Named } from '@inferloom/graph/build/write';
import { buildModel } from '@inferloom/graph/build/write';
import type { Remedies } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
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

function read(zip: Zip, needs: ReadOptions): ReadModel['runnable'] {
  const network = parseNetwork(zip.read(CONFIGURATION));
  checkClasses(network);
  const inputs = [...inputsOf(network, needs)].map(([name, value]) => ({ name, value }));
  const isApplied = zip.has(NORMALISER) && (needs.normaliser ?? 'apply') === 'apply';
  const normaliser = isApplied ? inNormaliser(() => readNormaliser(zip.read(NORMALISER))) : undefined;
  const coefficients = zip.read(COEFFICIENTS);
  const parameters = within(COEFFICIENTS, () => new Parameters(coefficients));

  const fed = new Map(scaled(inputs, normaliser?.features, normalise).map(({ name, value }) => [name, value]));
  const results = translate(network, fed, {
    parameters,
    savedWith: needs.savedWith,
    budget: new Budget(coefficients.length),
  });
  const outputs = network.outputs.map(([name], index) => ({ name, value: results[index] as Value }));
  return buildModel(inputs, sinkTransposes(scaled(outputs, normaliser?.labels, revert)));
}

/** Translates what DL4J's `ModelSerializer` writes: a MultiLayerNetwork or a ComputationGraph. */
export function readDl4j({ address }: ModelFiles, zip: Zip, needs: ReadOptions): ReadModel {
  const runnable = within(address, () => read(zip, needs), REMEDIES);
  const isSkipped = needs.normaliser === 'notice' && zip.has(NORMALISER);
  const notice = `${address}: It has a normaliser, which is not applied: its inputs must be scaled already.`;
  return { runnable, notices: isSkipped ? [notice] : [] };
}
