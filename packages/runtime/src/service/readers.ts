// Whether an input image may be reduced or recycled depends on what its readers declare in `images`.
import {
  fieldsOf,
  type LoadedPlan,
  memberKind,
  nodesOf,
  type Plan,
  type PlanNode,
  type Reference,
  type StepNode,
  stepsOf,
  type Test,
} from '@inferloom/core';

/** Up to this size an image is decoded in full: that is quick, and gives exactly the pixels that other libraries do. */
const LARGE_PIXELS = 4_200_000;
/** What a JPEG's blocks can be decoded to directly. */
const FACTORS = [8, 4, 2];

const testedBy = (test?: Test): Reference[] =>
  test ? [test.value ?? [], ...[test.not, ...(test.all ?? []), ...(test.any ?? [])].map(testedBy)].flat() : [];

/** The steps that read an input's image. `undefined` if it goes anywhere else: an output, a server or a second worker. */
function readersOf(plan: Plan, input: string): StepNode[] | undefined {
  const isRead = (references: Reference[]): boolean =>
    references.some(
      ({ depth, name, path }) => depth === 0 && name === input && !['width', 'height'].includes(path[0] ?? ''),
    );
  const nodes = nodesOf(plan);
  const scopes = [plan, ...nodes.flatMap((node) => ('body' in node ? node.body : []))];
  const elsewhere = [
    ...scopes.flatMap(({ outputs }) => Object.values(outputs)),
    ...nodes.flatMap(({ when }) => testedBy(when)),
  ];
  if (memberKind(plan.inputs, input) !== 'image' || isRead(elsewhere)) return undefined;
  const isApart = (node: PlanNode): boolean =>
    (node.runOn ?? 'local') !== 'local' || ('defer' in node && Boolean(node.defer));
  const apart = new Set(stepsOf({ nodes: nodes.filter(isApart) }));
  const readers = stepsOf(plan).filter(({ inputs }) => isRead(Object.values(inputs)));
  return readers.some((node) => apart.has(node)) ? undefined : readers;
}

/** The images whose memory may be used again once a run has ended. */
export function borrowedInputs(plan: Plan): string[] {
  const names = fieldsOf(plan.inputs).map(({ name }) => name);
  return names.filter((input) => readersOf(plan, input)?.every(({ step }) => step.images?.borrow));
}

/** By how much an input's JPEG may be reduced as it is decoded, whichever way up it proves to be. */
export function reductionFor({ plan, states }: LoadedPlan, input: string, width: number, height: number): number {
  const readers = width * height > LARGE_PIXELS && readersOf(plan, input);
  if (!readers) return 1;
  const sizes = [
    { width, height },
    { width: height, height: width },
  ];
  const limits = readers.flatMap((node) => {
    const context = { options: node.options, state: states.get(node) };
    return states.has(node) ? sizes.map((size) => node.step.images?.maxReduction?.(size, context) ?? 1) : 1;
  });
  return FACTORS.find((factor) => factor <= Math.min(width, height, ...limits)) ?? 1;
}
