import { type Port, suggest } from '@inferloom/core';
import type { Context } from '../context';
import type { Mapping } from '../schema';
import { fixed } from '../spec';
import { axesOf, DEFAULT_LAYOUTS, type Layouts, parseLayouts, rearranged } from './layout';
import { type Settings, UNNAMED } from './settings';

export type Side = 'inputs' | 'outputs';
export type NativeShapes = Record<string, (number | null)[]>;

/** Every name of a tensor, the one that clients use first. */
export function namesOf({ name, aliases = [] }: Pick<Port, 'name' | 'aliases'>, renames: Mapping[Side] = {}): string[] {
  const own = [name, ...aliases];
  return [...own.filter((each) => Object.hasOwn(renames, each)).map((each) => renames[each] as string), ...own];
}

/** What a `shape` or a `layout` says of one tensor. */
export function settingFor<T>(settings: Map<string, T>, names: string[], side: Side): T | undefined {
  const key = [...names, ...(side === 'inputs' ? [UNNAMED] : [])].find((name) => settings.has(name));
  return key === undefined ? undefined : settings.get(key);
}

/** `stored` is the layout in the model's file. */
export function layoutsFor({ layouts }: Settings, names: string[], side: Side, stored = ''): Layouts {
  return settingFor(layouts, names, side) ?? parseLayouts(stored) ?? DEFAULT_LAYOUTS;
}

/** Whether `shapesFor` has to know the inputs that the file declares, which costs one more reading of it. */
export function needsDeclaredInputs({ shapes, layouts, batch }: Settings): boolean {
  if (batch !== undefined) return [...layouts.values()].some(({ model }) => !model.startsWith('N'));
  const hasNamedLayout = [...layouts.keys()].some((name) => name !== UNNAMED);
  return [...shapes.values()].includes('auto') || (shapes.has(UNNAMED) && hasNamedLayout);
}

/** The native `shapes` for a model's `shape` or `batch_size`: in the model's own layout, and by its own names. */
export function shapesFor(settings: Settings, mapping: Mapping, declared: Port[] | undefined): NativeShapes {
  const { shapes, batch } = settings;
  const renames = Object.entries(mapping.inputs ?? {});
  const ownName = (key: string): string => renames.find(([, renamed]) => renamed === key)?.[0] ?? key;
  const inputs: Omit<Port, 'type'>[] =
    declared ?? (batch === undefined ? [...shapes.keys()] : [UNNAMED]).map((key) => ({ name: ownName(key) }));

  const entries = inputs.flatMap((port) => {
    const names = namesOf(port, mapping.inputs);
    const { client, model } = layoutsFor(settings, names, 'inputs');
    const shape = settingFor(shapes, names, 'inputs');
    if (shape === 'auto') return port.shape ? [[port.name, port.shape.map(() => null)]] : [];
    if (shape) return [[port.name, rearranged(shape, client, model).map(fixed)]];
    const axis = axesOf(model, port.shape?.length)?.indexOf('N') ?? -1;
    return batch === undefined || axis < 0 ? [] : [[port.name, [...(port.shape ?? []).slice(0, axis), fixed(batch)]]];
  });
  return Object.fromEntries(entries);
}

/** Refuses a setting that is meant for a tensor that the model does not have. */
export function checkTargets(settings: Settings, names: Record<Side, string[][]>, context: Context): void {
  const targets = [
    ['shape', settings.shapes, names.inputs],
    ['layout', settings.layouts, [...names.inputs, ...names.outputs]],
  ] as const;
  for (const [key, given, tensors] of targets) {
    const shown = tensors.map(([name = '']) => name);
    if (given.has(UNNAMED) && given.get(UNNAMED) !== 'auto' && names.inputs.length > 1) {
      const reason = `The model has ${names.inputs.length} inputs, and this does not say which it is for.`;
      throw context.fault([...settings.at, key], reason, `Write { "${shown[0]}": … }.`);
    }
    const unknownName = [...given.keys()].find((name) => name !== UNNAMED && !tensors.flat().includes(name));
    if (unknownName === undefined) continue;
    const reason = `The model has no ${key === 'shape' ? 'input' : 'tensor'} "${unknownName}".`;
    throw context.fault([...settings.at, key, unknownName], reason, suggest(unknownName, shown));
  }
}
