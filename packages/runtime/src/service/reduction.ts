import { type LoadedPlan, nodesOf, type PlanNode, type Reference, stepsOf, type Test } from '@inferloom/core';

/** A smaller picture decodes quickly, and its pixels are then exactly those that other libraries give. */
const LARGE_PIXELS = 4_200_000;
/** What a JPEG's blocks can be decoded to directly. */
const FACTORS = [8, 4, 2];

const testedBy = (test?: Test): Reference[] =>
  test ? [test.value ?? [], ...[test.not, ...(test.all ?? []), ...(test.any ?? [])].map(testedBy)].flat() : [];

/** By how much a JPEG may be reduced as it is decoded, for all that read an input, whichever way up it proves to be. */
export function reductionFor({ plan, states }: LoadedPlan, input: string, width: number, height: number): number {
  if (width * height <= LARGE_PIXELS || plan.inputs[input] !== 'image') return 1;
  const isRead = (references: Reference[]): boolean =>
    references.some(
      ({ depth, name, path }) => depth === 0 && name === input && !['width', 'height'].includes(path[0] ?? ''),
    );
  const nodes = nodesOf(plan);
  const passedOn = [plan, ...nodes.flatMap((node) => ('body' in node ? node.body : []))].flatMap(({ outputs }) =>
    Object.values(outputs),
  );
  if (isRead([...passedOn, ...nodes.flatMap(({ when }) => testedBy(when))])) return 1;

  // What may run on a server or in a second worker is sent its pictures whole.
  const isApart = (node: PlanNode): boolean =>
    (node.runOn ?? 'local') !== 'local' || ('defer' in node && Boolean(node.defer));
  const apart = new Set(stepsOf({ nodes: nodes.filter(isApart) }));
  const limits = stepsOf(plan)
    .filter(({ inputs }) => isRead(Object.values(inputs)))
    .flatMap((node) => {
      if (!states.has(node) || apart.has(node)) return 1;
      const context = { options: node.options, state: states.get(node) };
      return [
        { width, height },
        { width: height, height: width },
      ].map((size) => node.step.reduction?.(size, context) ?? 1);
    });
  return FACTORS.find((factor) => factor <= Math.min(width, height, ...limits)) ?? 1;
}
