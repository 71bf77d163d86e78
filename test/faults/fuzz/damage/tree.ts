import { parse, stringify } from 'yaml';
import { type Dice, ODD_NUMBERS } from '../dice';

const ODD = [null, true, 0.5, 1e308, '', 'x', '__proto__', 'constructor', 'a\0', [], [null], [[]], {}, { a: null }];
const isHolder = (value) => typeof value === 'object' && value !== null;

function placesIn(holder) {
  // A long list of numbers is data, and would take every turn.
  const keys = Object.keys(holder).slice(0, Array.isArray(holder) && !isHolder(holder[0]) ? 6 : undefined);
  return keys.flatMap((key) => [[holder, key], ...(isHolder(holder[key]) ? placesIn(holder[key]) : [])]);
}

/** Swaps one value for a huge, negative or wrong-typed one, or for another of the file's, which makes cycles of names. */
function damageTree(value, { chance, pick }: Dice, mayHoldItself = false) {
  const root = { value };
  const places = placesIn(root);
  const numbers = places.filter(([holder, key]) => typeof holder[key] === 'number');
  const [holder, key] = pick(numbers.length > 0 && chance(0.4) ? numbers : places);
  const old = holder[key];
  const [otherHolder, otherKey] = pick(places.filter(([other, name]) => typeof other[name] === typeof old));
  const number = typeof old === 'string' && /^\d+$/.test(old) ? String(pick(ODD_NUMBERS)) : pick(ODD_NUMBERS);
  const swaps = [number, structuredClone(pick(ODD)), structuredClone(otherHolder[otherKey]), undefined];
  if (typeof old === 'number') swaps.push(number, number, number, number);
  if (Array.isArray(old)) swaps.push([...old, ...old], old.slice(1), Array(old.length).fill(number));
  if (mayHoldItself && holder !== root) swaps.push(holder);
  holder[key] = pick(swaps);
  return root.value ?? null;
}

const textOf = (bytes) => Buffer.from(bytes).toString();

export const damageJson = (bytes: Uint8Array, dice: Dice) =>
  Buffer.from(JSON.stringify(damageTree(JSON.parse(textOf(bytes)), dice)));

/** A map that holds itself is written with an anchor and an alias. */
export const damageYaml = (bytes: Uint8Array, dice: Dice) =>
  Buffer.from(stringify(damageTree(parse(textOf(bytes)), dice, true)));

/** For JSON whose length lies before it, at `lengthAt`, and that starts at byte 8 and is padded to a multiple of 8. */
export const damageHeader = (lengthAt: number) => (given: Uint8Array, dice: Dice) => {
  const bytes = Buffer.from(given);
  const end = 8 + bytes.readUInt32LE(lengthAt);
  const json = damageJson(bytes.subarray(8, end), dice);
  const header = Buffer.concat([json, Buffer.alloc((((end - json.length) % 8) + 8) % 8, ' ')]);
  bytes.writeUInt32LE(header.length, lengthAt);
  return Buffer.concat([bytes.subarray(0, 8), header, bytes.subarray(end)]);
};
