// A translated pipeline's named inputs and outputs, and the `@request` and `@response` that a server uses instead.
import type { Config, Kind, NodeConfig } from '@inferloom/core';
import { namer } from '@inferloom/core/config/names';
import { type CellType, kindOf } from './steps/cells';
import type { Slot } from './steps/request-response';

export const REQUEST = 'from-request';
const RESPONSE = 'to-response';

export interface NamedCell {
  name: string;
  type: CellType;
}

export interface InputsAndOutputs {
  whole: 'records' | 'data';
  /** Absent when the file gives no names. The pipeline then has one input, or output, with all the values. */
  takes?: Slot[];
  gives?: Slot[];
  /** References to step outputs. */
  result: string;
  objects?: string;
}

export const slotsOf = (records: NamedCell[][] | undefined): Slot[] | undefined =>
  records?.flatMap((cells, record) => cells.map(({ name, type }) => ({ key: name, type, record })));

/** Only the characters that a reference cannot contain are replaced. */
function nameSlots(slots: Slot[]): Record<string, Slot> {
  const nameFor = namer((key) => key.replace(/[.\s<>=!?*@[\]]|^__proto__$|^$/g, '_'));
  return Object.fromEntries(slots.map((slot) => [nameFor(slot.key), slot]));
}

/** Puts the steps between those that read a request and write a response. */
export function wrapSteps(
  steps: Record<string, NodeConfig>,
  { whole, takes, gives, result, objects }: InputsAndOutputs,
  served = false,
): Config {
  const [given, made] = [takes, gives].map((slots) => (slots?.length ? nameSlots(slots) : undefined));
  const kinds = Object.entries<Pick<Slot, 'type' | 'optional'>>(given ?? { [whole]: { type: 'json' } }).map(
    ([name, { type, optional }]): [string, Kind] => [served || optional ? `${name}?` : name, kindOf(type)],
  );
  if (served) kinds.push(['@request?', { values: 'json', pictures: 'image[]' }]);
  const wires = Object.fromEntries(kinds.map(([name]) => name.replace(/\?$/, '')).map((name) => [name, name]));
  const named = Object.entries(made ?? {}).map(([name, { type }]) => [
    name,
    `${RESPONSE}.${type === 'tensor' ? 'tensors' : 'values'}.${name}`,
  ]);
  const results = { values: result, ...(served && { isServed: `${REQUEST}.isServed` }), ...(objects && { objects }) };
  return {
    inputs: Object.fromEntries(kinds),
    steps: {
      [REQUEST]: { use: 'konduit.request', with: { whole, names: given }, in: wires },
      ...steps,
      [RESPONSE]: { use: 'konduit.response', with: { names: made }, in: results },
    },
    outputs: {
      ...(made ? Object.fromEntries(named) : { [whole]: `${RESPONSE}.whole` }),
      ...(objects && { objects }),
      ...(served && { '@response': `${RESPONSE}.response` }),
    },
  };
}
