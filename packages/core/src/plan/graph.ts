import type { GroupNode, Plan, Reference, Scope } from './plan';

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

/** The outermost groups that a stream defers. */
export function deferredGroupsOf({ nodes }: Scope): GroupNode[] {
  return nodes.flatMap((node) => ('step' in node ? [] : node.defer ? [node] : deferredGroupsOf(node.body)));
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
