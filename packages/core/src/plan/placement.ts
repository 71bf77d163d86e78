import type { RunOn } from '../config/types';
import { failure, InferloomError } from '../errors';
import { quoted, suggest } from '../suggest';
import { nodesOf, type Plan, type PlanNode, type Scope, stepsOf } from './plan';

/** Applies the `runOn` option to a plan, and checks that what is marked for the server may go there. */
export function place(plan: Plan, overrides: Record<string, RunOn> = {}): void {
  const nodes = nodesOf(plan);
  const overridden = Object.entries(overrides).map(([name, runOn]) => ({ node: findNode(nodes, name), runOn }));
  // Overriding a group with `local` applies to all its steps, whatever the config says of them.
  const kept = overridden.filter(({ runOn }) => runOn === 'local').map(({ node }) => node);
  for (const each of nodesOf({ nodes: kept })) each.runOn = undefined;
  for (const { node, runOn } of overridden) node.runOn = runOn;
  keepOffDevice(plan);
  for (const node of nodes) {
    const obstacle = node.runOn === 'server' && findObstacle(node);
    if (!obstacle) continue;
    throw new InferloomError('invalid-config', {
      reason: `This cannot run on the server: ${obstacle}`,
      remedy: 'Put "runOn: server" on the heavy steps alone.',
      where: node.where,
    });
  }
}

export const needsServer = (node: PlanNode): boolean => stepsOf({ nodes: [node] }).some(({ step }) => step.needsServer);

/** For a step that cannot run here, `auto` has only one choice. */
function keepOffDevice(plan: Plan): void {
  const parts = offloadedOf(plan).filter(needsServer);
  for (const part of parts) part.runOn = 'server';
  const sent = stepsOf({ nodes: parts });
  for (const node of stepsOf(plan)) {
    const reason = node.step.needsServer;
    if (!reason || sent.includes(node)) continue;
    const remedy = 'Give it "runOn: server", and name a server that has the same step.';
    throw new InferloomError('invalid-config', { reason, remedy, where: node.where });
  }
}

/** By its full name, or by the end of it where only one has that. */
function findNode(nodes: PlanNode[], name: string): PlanNode {
  const exact = nodes.filter(({ where }) => where.step === name);
  const found = exact.length > 0 ? exact : nodes.filter(({ where }) => where.step.endsWith(`.${name}`));
  if (found.length === 1) return found[0] as PlanNode;
  const namesOf = (some: PlanNode[]): string[] => some.map(({ where }) => where.step);
  if (found.length > 1)
    throw failure('invalid-options', `Several steps are named "${name}".`, `Write one of ${quoted(namesOf(found))}.`);
  throw failure(
    'invalid-options',
    `"runOn" names "${name}", which is no step.`,
    suggest(name, namesOf(nodes), 'steps'),
  );
}

/** Why a node has to stay on the device, if it has. */
export function findObstacle(node: PlanNode): string | undefined {
  for (const each of nodesOf({ nodes: [node] })) {
    if ('step' in each && each.step.stateful) return `${each.step.name} remembers things from frame to frame.`;
    if (each !== node && each.runOn === 'local') return `"${each.where.step}" inside it has "runOn: local".`;
  }
  return undefined;
}

/** The outermost steps and groups that may run on the server. */
export function offloadedOf({ nodes }: Pick<Scope, 'nodes'>): PlanNode[] {
  return nodes.flatMap((node) => {
    if (node.runOn === 'server' || (node.runOn === 'auto' && !findObstacle(node))) return [node];
    return 'body' in node ? offloadedOf(node.body) : [];
  });
}
