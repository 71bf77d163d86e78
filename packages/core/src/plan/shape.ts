import { withValueAt } from '../config/edit';
import { configSchema } from '../config/schema';
import type { Config, KeyPath } from '../config/types';
import { validate } from '../config/validate';
import { isRecord } from '../values/kinds';
import { UNKNOWN } from './names';
import type { Report } from './report';

export const MAX_NESTING = 64;
export const MAX_STEPS = 500;
const MAX_VALUES = 500_000;

/** Checks a config against its schema. Faulty parts are replaced with placeholders, so that the rest is checked too. */
export function checkShape(value: unknown, report: Report): Config {
  checkSize(value, report);
  const { value: config, corrected, faults } = validate(configSchema, value);
  if (config) return config as Config;
  report.addFaults([], faults);
  let mended = corrected;
  for (const { path, isUnknownKey } of faults) {
    if (isUnknownKey) continue;
    const [part, placeholder] = placeholderFor(path);
    mended = withValueAt(mended, part, placeholder);
    report.silence(part);
  }
  const rest = validate(configSchema, mended).value;
  if (!rest) report.throwIfAny();
  return rest as Config;
}

function placeholderFor(path: KeyPath): [part: KeyPath, placeholder: unknown] {
  const [section, name] = path;
  if (section === 'inputs' && name !== undefined) return [[section, name], UNKNOWN];
  if (section === 'models' && name !== undefined) return [[section, name], 'unknown'];
  if (section === 'outputs') return name === undefined ? [[section], {}] : [[section, name], undefined];
  // If one of these sections is invalid as a whole, every reference to it would be reported too.
  if (section === undefined || section === 'models' || section === 'inputs') return [[], undefined];
  let end = 0;
  while (path[end] === 'steps' && end + 1 < path.length) end += 2;
  return end > 0 ? [path.slice(0, end), {}] : [[section], undefined];
}

/** Checking and planning recurse, so size is bounded first. A shared part counts each time that it is met. */
function checkSize(config: unknown, report: Report): void {
  const split = 'Split it into several pipelines.';
  const holders: unknown[] = [];
  let [steps, values] = [0, 0];
  const refuse = (path: KeyPath, reason: string, remedy: string): void => {
    report.add(path, reason, remedy);
    report.throwIfAny();
  };
  const visit = (value: unknown, path: KeyPath): void => {
    if (++values > MAX_VALUES) refuse([], `It has more than ${MAX_VALUES} values.`, 'Put long label lists in a file.');
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
    if (holders.includes(value)) refuse(path, 'This contains itself.', 'Write it out: a config is a tree.');
    if (path.length > MAX_NESTING) refuse([], `It is nested more than ${MAX_NESTING} deep.`, split);
    if (path.at(-1) === 'steps' && isRecord(value)) steps += Object.keys(value).length;
    if (steps > MAX_STEPS) refuse([], `It has more than ${MAX_STEPS} steps.`, split);
    holders.push(value);
    for (const [key, member] of Object.entries(value)) {
      // Schemas silently ignore this key.
      if (key === '__proto__') report.add([...path, key], 'JavaScript reserves this name.', 'Choose another.');
      visit(member, [...path, key]);
    }
    holders.pop();
  };
  visit(config, []);
}
