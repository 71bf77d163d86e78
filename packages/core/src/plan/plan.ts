import type { Comparisons, ModelConfig, RunOn } from '../config/types';
import type { Place } from '../errors';
import type { ModelNeeds } from '../model';
import type { AnyStep } from '../step';
import type { Fields } from '../values/kinds';

/** A value, found by its name in the scope at `depth` (0 is the top), then by `path` inside it. */
export interface Reference {
  depth: number;
  name: string;
  path: string[];
}

export interface Test extends Comparisons {
  value?: Reference;
  not?: Test;
  all?: Test[];
  any?: Test[];
}

interface NodeBase {
  name: string;
  where: Place & { step: string };
  /** That of the scope that it is in. */
  depth: number;
  when?: Test;
  runOn?: RunOn;
  /** The names in its own scope that it reads, from within too if it is a group. */
  reads: string[];
}

export interface StepNode extends NodeBase {
  step: AnyStep;
  options: unknown;
  /** From an option to the model that it names. */
  models: Record<string, string>;
  inputs: Record<string, Reference>;
  wanted: string[] | 'all';
}

export interface GroupNode extends NodeBase {
  forEach?: { list: Reference; as: string; gather: 'list' | 'stack' };
  /** The key that its results come back under, in a stream. */
  defer?: Reference;
  body: Scope;
}

export type PlanNode = StepNode | GroupNode;

export interface Scope {
  /** Each comes after those that it reads. */
  nodes: PlanNode[];
  outputs: Record<string, Reference>;
}

export interface PlannedModel extends ModelConfig {
  needs: ModelNeeds;
}

/** A checked config. */
export interface Plan extends Scope {
  name?: string;
  inputs: Fields;
  outputKinds: Fields;
  /** Only those that a step uses. */
  models: Record<string, PlannedModel>;
}

/** Every step and group, each group before what it holds. */
export function nodesOf({ nodes }: Pick<Scope, 'nodes'>): PlanNode[] {
  return nodes.flatMap((node) => ('body' in node ? [node, ...nodesOf(node.body)] : [node]));
}

export function stepsOf(scope: Pick<Scope, 'nodes'>): StepNode[] {
  return nodesOf(scope).filter((node) => 'step' in node);
}
