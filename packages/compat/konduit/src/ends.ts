// The two ends of a translated pipeline: its named inputs and outputs, and what a server uses in their place.
import type { Config, Fields, Kind, NodeConfig } from '@inferloom/core';
import { REQUEST, RESPONSE } from './builder';
import { type CellType, kindOf } from './steps/cells';
import type { Slot } from './steps/ends';

export interface Named {
  name: string;
  type: CellType;
}

export interface Ends {
  whole: 'records' | 'data';
  /** Left out where the file does not tell the names. The pipeline then takes, or gives, the whole. */
  takes?: Slot[];
  gives?: Slot[];
  /** References. */
  result: string;
  objects?: string;
}

export const slotsOf = (records: Named[][] | undefined): Slot[] | undefined =>
  records?.flatMap((cells, record) => cells.map(({ name, type }) => ({ key: name, type, record })));

/** A name is kept wherever a reference can hold it. */
function nameSlots(slots: Slot[]): Record<string, Slot> {
  const named = new Map<string, Slot>();
  for (const slot of slots) {
    const stem = slot.key.replace(/[.\s<>=!?*@[\]]|^__proto__$|^$/g, '_');
    let name = stem;
    for (let number = 2; named.has(name); number++) name = `${stem}_${number}`;
    named.set(name, slot);
  }
  return Object.fromEntries(named);
}

export function writeEnds(
  { whole, takes, gives, result, objects }: Ends,
  served = false,
): { inputs: Fields; first: NodeConfig; last: NodeConfig; outputs: Config['outputs'] } {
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
  return {
    inputs: Object.fromEntries(kinds),
    first: { use: 'konduit.request', with: { whole, names: given }, in: wires },
    last: {
      use: 'konduit.response',
      with: { names: made },
      in: { values: result, ...(served && { isServed: `${REQUEST}.isServed` }), ...(objects && { objects }) },
    },
    outputs: {
      ...(made ? Object.fromEntries(named) : { [whole]: `${RESPONSE}.whole` }),
      ...(objects && { objects }),
      ...(served && { '@response': `${RESPONSE}.response` }),
    },
  };
}
