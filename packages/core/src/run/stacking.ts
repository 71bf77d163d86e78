import { failure } from '../errors';
import type { GroupNode, Reference, Scope, StepNode } from '../plan/plan';
import type { TensorSpecs } from '../step';
import { describeValue } from '../values/kinds';
import { allocate, describeTensor, isTensor, joinTensors, type Tensor, type TensorSpec } from '../values/tensor';

/** Stacks one output of a `forEach`. With no items, `spec` gives the type and the other dimensions. */
export function stack(name: string, items: unknown[], spec: TensorSpec | undefined): Tensor {
  const first = items[0] as Tensor | undefined;
  if (items.length === 0) {
    const type = spec?.type ?? 'float32';
    return { type, shape: [0, ...(spec?.shape ?? []).map((length) => length ?? 0)], data: allocate(type, 0) };
  }
  for (const [index, item] of items.entries()) {
    if (isTensor(item) && describeTensor(item) === describeTensor(first as Tensor)) continue;
    const reason = `"${name}" cannot be stacked: item ${index} is ${describeValue(item)}.`;
    throw failure('tensor-mismatch', reason, 'Give every item a tensor of one shape, or use "gather: list".');
  }
  return joinTensors(items as Tensor[], [items.length, ...(first as Tensor).shape]);
}

/** What is known of the tensors under each name of a scope: a step's outputs, or (under `''`) an item. */
type Known = Map<string, TensorSpecs>;

/** Works out, from what the loaded steps declare, the tensors that each group's body gives. */
export function inferSpecs(top: Scope, states: ReadonlyMap<StepNode, unknown>): Map<GroupNode, TensorSpecs> {
  const specs = new Map<GroupNode, TensorSpecs>();

  function visit(scope: Scope, outer: Known[], own: Known): TensorSpecs {
    const scopes = [...outer, own];
    const find = ({ depth, name, path }: Reference): TensorSpec | undefined =>
      scopes[depth]?.get(name)?.[path.join('.')];
    const findAll = (references: Record<string, Reference>): TensorSpecs =>
      Object.fromEntries(Object.entries(references).map(([name, reference]) => [name, find(reference)]));

    for (const node of scope.nodes) {
      if ('step' in node) {
        own.set(node.name, node.step.shapes?.(findAll(node.inputs), states.get(node)) ?? {});
        continue;
      }
      const list = node.forEach && find(node.forEach.list);
      const item: Known = new Map();
      if (node.forEach && list) item.set(node.forEach.as, { '': { type: list.type, shape: list.shape?.slice(1) } });
      const body = visit(node.body, scopes, item);
      specs.set(node, body);
      if (!node.forEach) own.set(node.name, body);
      else if (node.forEach.gather === 'stack') own.set(node.name, withLeadingDimension(body));
    }
    return findAll(scope.outputs);
  }

  visit(top, [], new Map());
  return specs;
}

function withLeadingDimension(specs: TensorSpecs): TensorSpecs {
  const entries = Object.entries(specs).map(([name, spec]) => [
    name,
    spec && { type: spec.type, shape: [null, ...(spec.shape ?? [])] },
  ]);
  return Object.fromEntries(entries);
}
