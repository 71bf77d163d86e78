// What is known, before any request, of the values that pass between steps of the second generation.
import { type KeyPath, suggest } from '@inferloom/core';
import type { Builder, Writer } from '../builder';
import { anything, type Keys, type Section } from '../section';
import type { CellType } from '../steps/cells';
import type { SecondGeneration } from '../types';

export interface Flow {
  /** The reference to the values. */
  data: string;
  /** Those that steps have made. */
  made: Map<string, CellType>;
  /** The request's own values are still among them. */
  hasRequest: boolean;
  /** They include values whose names are known only at run time. */
  isOpen?: boolean;
  /** It is past a switch, so a request may not reach it. */
  isBranch?: boolean;
}

/** Tracks the values that a pipeline's steps read, to find what a request must contain. */
export class ValueTracker {
  readonly builder: Builder;
  /** The values that a request must bring. */
  readonly wanted = new Map<string, { type: CellType; optional?: boolean }>();
  readonly classifiers: SecondGeneration['classifiers'] = [];
  isStateful = false;

  constructor(builder: Builder) {
    this.builder = builder;
  }

  /** Notes that a step reads a value, which is a fault if nothing can have given it. */
  read(flow: Flow, key: string, type: CellType, at: KeyPath): void {
    if (flow.made.has(key) || flow.isOpen) return;
    if (flow.hasRequest) {
      const known = this.wanted.get(key);
      const optional = known && !known.optional ? undefined : flow.isBranch;
      this.wanted.set(key, { type: known?.type ?? type, optional });
    } else {
      const reason = `No earlier step gives "${key}", and model and Python steps pass on only their own outputs.`;
      this.builder.diagnostics.add(at, reason, suggest(key, [...flow.made.keys()], 'values'));
    }
  }

  /** For a step that takes whatever value there is of a type. From a request, it has the name given here. */
  readAny(flow: Flow, key: string, type: CellType): string[] {
    const among = (entries: [string, CellType][]): string[] =>
      entries.filter(([, each]) => each === type).map(([name]) => name);
    const made = among([...flow.made]);
    if (made.length > 0 || !flow.hasRequest) return made;
    const known = among([...this.wanted].map(([name, wanted]) => [name, wanted.type]));
    if (known.length > 0) return known;
    this.read(flow, key, type, []);
    return [key];
  }
}

export const COMMON_KEYS = { '@type': anything, '@input': anything };

export interface StepContext extends Writer {
  tracker: ValueTracker;
  type: string;
  flow: Flow;
}

export interface StepType<K extends Keys = Keys> {
  keys: K;
  translate(step: Section<K>, context: StepContext): Flow | Promise<Flow>;
}

export const stepType = <K extends Keys>(keys: K, translate: StepType<K>['translate']): StepType =>
  ({ keys, translate }) as unknown as StepType;

export const ofType = (keys: string[], type: CellType): [string, CellType][] => keys.map((key) => [key, type]);

/** The flow after a step that keeps the values that it was given. */
export const adding = (flow: Flow, data: string, made: [string, CellType][]): Flow => ({
  ...flow,
  data,
  made: new Map([...flow.made, ...made]),
});

/** The flow after a step that gives only its own outputs. */
export const replacing = ({ isBranch }: Flow, data: string, made: [string, CellType][] | undefined): Flow => ({
  data,
  made: new Map(made),
  hasRequest: false,
  isOpen: !made,
  isBranch,
});
