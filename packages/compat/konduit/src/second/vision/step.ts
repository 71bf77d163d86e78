// Translates a step whose keys are the options of one native step, and works out what it reads and gives.
import * as z from 'zod/mini';
import { anything, type Keys, type Section } from '../../section';
import type { CellType } from '../../steps/cells';
import type { Fitted, Settings } from '../../vision-keys';
import { type Flow, type StepContext, type StepType, stepType } from '../flow';
import { CONFIG_KEYS } from '../image';

export type Typed = [key: string, type: CellType];

export interface Effect {
  gives: Typed[];
  /** `false` when it gives nothing else. */
  keeps?: boolean;
  consumes?: readonly string[];
}

const baseOf = (type: CellType): string => type.replace('[]', '');
const USUAL_NAMES: Record<string, string> = { image: 'image', box: 'bounding_boxes', point: 'points', tensor: 'input' };

/** What one step reads. */
export class Reads<K extends Keys> {
  readonly step: Section<K>;
  readonly context: StepContext;
  /** Names that are known before a run, though the file leaves them out. An empty list would not show its type. */
  readonly inferred: Record<string, string> = {};

  constructor(step: Section<K>, context: StepContext) {
    this.step = step;
    this.context = context;
  }

  named(setting: keyof K & string, key: string, type: CellType): Typed {
    const { flow, tracker } = this.context;
    tracker.read(flow, key, type, this.step.at(setting));
    return [key, flow.made.get(key) ?? tracker.wanted.get(key)?.type ?? type];
  }

  /** The values of these types, or lists of them, that steps have made or a request is known to bring. */
  all(...types: CellType[]): Typed[] {
    const { flow, tracker } = this.context;
    const wanted = flow.hasRequest ? [...tracker.wanted].map(([key, { type }]): Typed => [key, type]) : [];
    return [...new Map([...wanted, ...flow.made])].filter(([, type]) => types.map(baseOf).includes(baseOf(type)));
  }

  /** The value that a setting names, or else the only one of the type. From a request, it has its usual name. */
  one(setting: keyof K & string, type: CellType): Typed {
    const given = this.step.value[setting];
    if (given) return this.named(setting, String(given), type);
    const { flow } = this.context;
    const all = this.all(type);
    const found = all.find(([, each]) => each === type) ?? all[0];
    if (found && all.length === 1 && flow.made.has(found[0])) this.inferred[setting] = found[0];
    const usual = USUAL_NAMES[baseOf(type)] as string;
    return found ?? (flow.hasRequest ? this.named(setting, usual, type) : [usual, type]);
  }

  /** Reports a fault unless the file has all the keys of one of these groups. */
  needOneOf(...groups: (keyof K & string)[][]): void {
    const { step } = this;
    if (groups.some((keys) => keys.every((key) => step.has(key)))) return;
    const choices = groups.map((keys) => keys.map((key) => `"${step.spell(key)}"`).join(' and '));
    step.diagnostics.add(step.path, 'A setting is missing.', `Add ${choices.join(', or ')}.`);
  }
}

function readFitted(step: Section<{ imageToNDArrayConfig: typeof anything }>): Fitted {
  if (!step.has('imageToNDArrayConfig')) return undefined;
  const { width, height, aspectRatioHandling, listHandling } = step.child('imageToNDArrayConfig', CONFIG_KEYS).value;
  const aspect: [number, number] | undefined =
    width && height && aspectRatioHandling !== 'STRETCH' ? [width, height] : undefined;
  return { aspect, takesAll: listHandling === 'BATCH' || listHandling === 'LIST_OUT' || undefined };
}

function flowAfter(flow: Flow, data: string, { gives, keeps = true, consumes = [] }: Effect): Flow {
  const kept = keeps ? [...flow.made].filter(([key]) => !consumes.includes(key)) : [];
  const { hasRequest, isOpen } = flow;
  return {
    ...flow,
    data,
    made: new Map([...kept, ...gives]),
    hasRequest: keeps && hasRequest,
    isOpen: keeps && isOpen,
  };
}

export function visionType<K extends Keys>(
  use: string,
  keys: K,
  effectOf: (settings: Settings<K>, reads: Reads<K>) => Effect,
): StepType {
  const { fitted, ...written } = keys;
  return stepType({ ...written, ...(fitted && { imageToNDArrayConfig: anything }) } as Keys, (step, context) => {
    const present = Object.keys(written).filter((key) => key in step.value);
    const given = Object.fromEntries(present.map((key) => [key, step.value[key]]));
    const absent = Object.entries<z.ZodMiniType>(written).filter(([key]) => !present.includes(key));
    const defaults = absent.map(([key, schema]) => [key, schema.safeParse(undefined).data]);
    for (const [key, schema] of absent)
      if (!schema.safeParse(undefined).success) step.need(key, String(z.globalRegistry.get(schema)?.description));
    const reads = new Reads(step as unknown as Section<K>, context);
    const effect = effectOf({ ...Object.fromEntries(defaults), ...given }, reads);
    const options = { ...given, ...reads.inferred, fitted: readFitted(step as never) };
    const name = context.add({ use: `konduit.${use}`, with: options, in: { data: context.flow.data } });
    return flowAfter(context.flow, `${name}.data`, effect);
  });
}

/** `base`, as a list if `like` is one. */
export const asManyAs = ([, like]: Typed, base: 'image' | 'point'): CellType => (like === 'box' ? base : `${base}[]`);
