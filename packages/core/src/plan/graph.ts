import { type GroupNode, type Plan, type PlanNode, type Reference, type Scope, stepsOf, type Test } from './plan';

/** One step of a pipeline, for drawing it. */
export interface GraphStep {
  /** As in the timings. */
  step: string;
  use: string;
  /** The steps, and the pipeline's inputs, that its inputs come from. */
  reads: string[];
  /** In a stream it runs in the background. */
  deferred: boolean;
}

function referencesOfTest(test: Test | undefined): Reference[] {
  if (!test) return [];
  return [
    ...(test.value ? [test.value] : []),
    ...[test.not, ...(test.all ?? []), ...(test.any ?? [])].flatMap(referencesOfTest),
  ];
}

/** Everything that is read in a scope, at any depth. */
export function referencesOf({ nodes, outputs }: Scope): Reference[] {
  const own = (node: PlanNode): (Reference | undefined)[] =>
    'step' in node ? Object.values(node.inputs) : [node.forEach?.list, node.defer?.key, ...referencesOf(node.body)];
  const all = nodes.flatMap((node) => [...own(node), ...referencesOfTest(node.when)]);
  return [...all.filter((reference) => reference !== undefined), ...Object.values(outputs)];
}

/** The outermost groups that a stream defers. */
export function deferredGroupsOf({ nodes }: Scope): GroupNode[] {
  return nodes.flatMap((node) => ('step' in node ? [] : node.defer ? [node] : deferredGroupsOf(node.body)));
}

/** The part of a plan that its deferred groups need, for a worker that runs nothing else. */
export function deferredPart(plan: Plan): Plan {
  const part = { nodes: deferredGroupsOf(plan), outputs: {} };
  const used = new Set(stepsOf(part).flatMap(({ models }) => Object.values(models)));
  return {
    ...plan,
    ...part,
    models: Object.fromEntries(Object.entries(plan.models).filter(([name]) => used.has(name))),
  };
}

/** The steps in an order that they can run in, with groups opened up. */
export function graphOf(plan: Plan): GraphStep[] {
  const graph: GraphStep[] = [];
  /** For each name of a scope: where its value, or one field of that, comes from. */
  type Sources = Map<string, (field?: string) => string[]>;

  function visit(scope: Scope, scopes: Sources[], deferred: boolean): (field?: string) => string[] {
    const sourcesOf = ({ depth, name, path }: Reference): string[] => scopes[depth]?.get(name)?.(path[0]) ?? [name];
    const own = scopes.at(-1) as Sources;
    for (const node of scope.nodes) {
      if ('step' in node) {
        const reads = [...new Set(Object.values(node.inputs).flatMap(sourcesOf))];
        graph.push({ step: node.where.step, use: node.step.name, reads, deferred });
        own.set(node.name, () => [node.where.step]);
        continue;
      }
      const { forEach } = node;
      const item: Sources = new Map(forEach ? [[forEach.as, () => sourcesOf(forEach.list)]] : []);
      own.set(node.name, visit(node.body, [...scopes, item], deferred || node.defer !== undefined));
    }
    const outputs = Object.entries(scope.outputs).map(([name, reference]) => ({
      name,
      sources: [...new Set(sourcesOf(reference))],
    }));
    return (field) => {
      const named = outputs.filter(({ name }) => name === field);
      return (named.length > 0 ? named : outputs).flatMap(({ sources }) => sources);
    };
  }

  visit(plan, [new Map()], false);
  return graph;
}
