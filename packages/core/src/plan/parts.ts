// A part is a step or group that runs apart from its scope: later in a stream, or on a server.
import { getOrInsert } from '../collections';
import { isRecord } from '../values/kinds';
import { type PlanNode, type Reference, stepsOf, type Test } from './plan';

/** What a part reads from outside itself, for one item, in the order of `capturesOf`. */
export type Captured = unknown[];

/** What two configs must have in common for one to run a part for the other. */
export interface Signature {
  /** The steps, their options and their wiring. The part's own name, and those of what it reads, are not in it. */
  work: unknown;
  /** The models that `work` refers to by number. */
  models: string[];
  /** For a step that makes only the outputs that are read: those. */
  reads?: string[];
}

export const captureName = ({ depth, name, path }: Reference): string => [depth, name, ...path].join('.');

const descriptions = new WeakMap<PlanNode, ReturnType<typeof describe>>();
const descriptionOf = (node: PlanNode) => getOrInsert(descriptions, node, () => describe(node));

export const signatureOf = (node: PlanNode): Signature => descriptionOf(node).signature;

/** What a node reads from the scopes around it. Its own `when` and `defer` are left out, since its scope evaluates them. */
export const capturesOf = (node: PlanNode): Reference[] => descriptionOf(node).captures;

/** Sorted, so that the order in which a config was written makes no difference. */
function mapSorted<T>(record: Record<string, T>, change: (value: T, key: string) => unknown): Record<string, unknown> {
  const keys = Object.keys(record).sort();
  return Object.fromEntries(keys.map((key) => [key, change(record[key] as T, key)]));
}

function describe(part: PlanNode): { signature: Signature; captures: Reference[] } {
  const captures: Reference[] = [];
  const steps = stepsOf({ nodes: [part] }).sort(byStep);
  const models = [...new Set(steps.flatMap(modelsOf))];

  const refer = (reference: Reference): string => {
    const { depth } = reference;
    if (depth > part.depth) return captureName({ ...reference, depth: depth - part.depth });
    const place = captures.findIndex((other) => captureName(other) === captureName(reference));
    return `input ${place < 0 ? captures.push(reference) : place + 1}`;
  };
  const test = ({ value, not, all, any, ...comparisons }: Test): unknown => ({
    ...comparisons,
    value: value && refer(value),
    not: not && test(not),
    all: all?.map(test),
    any: any?.map(test),
  });
  const work = (node: PlanNode): object => {
    if ('step' in node) {
      const numbered = mapSorted(node.models, (name) => `model ${models.indexOf(name) + 1}`);
      const options = isRecord(node.options) ? { ...node.options, ...numbered } : node.options;
      return { use: node.step.name, with: options, in: mapSorted(node.inputs, refer) };
    }
    const { forEach, body } = node;
    const inner = (each: PlanNode): object => ({
      ...work(each),
      when: each.when && test(each.when),
      defer: 'defer' in each && each.defer ? refer(each.defer) : undefined,
    });
    return {
      ...(forEach && { forEach: refer(forEach.list), as: forEach.as, gather: forEach.gather }),
      steps: mapSorted(Object.fromEntries(body.nodes.map((each) => [each.name, each])), inner),
      outputs: mapSorted(body.outputs, refer),
    };
  };

  const isOpen = 'step' in part && '*' in part.step.outputs;
  const reads = isOpen ? (part.wanted === 'all' ? ['*'] : part.wanted.toSorted()) : undefined;
  return { signature: { work: work(part), models, reads }, captures };
}

const byStep = (a: PlanNode, b: PlanNode): number => (a.where.step < b.where.step ? -1 : 1);

const modelsOf = ({ models }: { models: Record<string, string> }): string[] =>
  Object.values(mapSorted(models, (name) => name)) as string[];
