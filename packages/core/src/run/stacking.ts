import { mapValues } from '../collections';
import { failure, locate } from '../errors';
import type { GroupNode, Plan, Reference, Scope, StepNode } from '../plan/plan';
import type { TensorSpecs } from '../step';
import { describeValue, fieldsOf } from '../values/kinds';
import { allocate, describeTensor, isTensor, joinTensors, type Tensor, type TensorSpec } from '../values/tensor';

/** Stacks one output of a `forEach`. With no items, `spec` gives the type and the other dimensions. */
export function stack(name: string, rows: Record<string, unknown>[], spec: TensorSpec | undefined): Tensor {
  const items = rows.map((row) => row[name]);
  const first = items[0] as Tensor | undefined;
  if (items.length === 0) {
    const type = spec?.type ?? 'float32';
    return { type, shape: [0, ...(spec?.shape ?? []).map((length) => length ?? 0)], data: allocate(type, 0) };
  }
  for (const [index, item] of items.entries()) {
    if (isTensor(item) && describeTensor(item) === describeTensor(first as Tensor)) continue;
    const beside = index > 0 ? `, and item 0 is ${describeValue(first)}` : '';
    const reason = `"${name}" cannot be stacked: item ${index} is ${item === null ? 'skipped' : describeValue(item)}${beside}.`;
    throw failure('tensor-mismatch', reason, 'Give every item a tensor of one shape, or use "gather: list".');
  }
  return joinTensors(items as Tensor[], [items.length, ...(first as Tensor).shape]);
}

/**
 * What is known of the values under each name of a scope: a step's outputs, or (under `''`) an item. A field of a record
 * goes by its path, as `faces.embedding` does, and each list that it lies in is one more leading dimension.
 */
type Known = Map<string, TensorSpecs>;

/**
 * The tensors that a group's body would give for one item, from the real values around the group, which
 * is in the scope at `depth`, and from what its steps declare.
 */
export function stackedSpecs(
  group: Pick<GroupNode, 'forEach' | 'body'>,
  depth: number,
  read: (reference: Reference) => unknown,
  states: ReadonlyMap<StepNode, unknown>,
  inputs: TensorSpecs = {},
): TensorSpecs {
  function find(reference: Reference, scopes: Known[]): TensorSpec | undefined {
    if (reference.depth > depth)
      return scopes[reference.depth - depth - 1]?.get(reference.name)?.[reference.path.join('.')];
    const value = read(reference);
    return isTensor(value) ? { type: value.type, shape: value.shape } : undefined;
  }

  /** Those of the fields within a value, by their paths from it. */
  function fieldsAt({ depth: own, name, path }: Reference, scopes: Known[]): [string, TensorSpec | undefined][] {
    const start = path.map((key) => `${key}.`).join('');
    return Object.entries(scopes[own - depth - 1]?.get(name) ?? {}).flatMap(([key, spec]) =>
      key !== '' && key.startsWith(start) ? [[key.slice(start.length), spec]] : [],
    );
  }

  function visit({ forEach, body }: typeof group, outer: Known[]): TensorSpecs {
    const own: Known = new Map(
      Object.entries(outer.length > 0 ? {} : inputs).map(([name, spec]) => [name, { '': spec }]),
    );
    const scopes = [...outer, own];
    const findAll = (references: Record<string, Reference>): TensorSpecs =>
      Object.fromEntries(
        Object.entries(references).flatMap(([name, reference]) => [
          [name, find(reference, scopes)],
          ...fieldsAt(reference, scopes).map(([path, spec]) => [`${name}.${path}`, spec]),
        ]),
      );
    if (forEach) {
      const lists = [['', find(forEach.list, outer)] as const, ...fieldsAt(forEach.list, outer)];
      own.set(forEach.as, Object.fromEntries(lists.map(([path, spec]) => [path, itemSpec(spec)])));
    }

    for (const node of body.nodes) {
      if ('step' in node)
        own.set(node.name, states.has(node) ? shapesOf(node, findAll(node.inputs), states.get(node)) : {});
      else if (!node.forEach) own.set(node.name, visit(node, scopes));
      else {
        const length = node.forEach.gather === 'stack' ? find(node.forEach.list, scopes)?.shape?.[0] : null;
        own.set(node.name, withLeadingDimension(visit(node, scopes), length));
      }
    }
    return findAll(body.outputs);
  }

  return visit(group, []);
}

/** Infers the types and shapes of a pipeline's input and output tensors without running it. */
export function tensorSpecsOf(
  plan: Plan,
  states: ReadonlyMap<StepNode, unknown>,
): { inputs: TensorSpecs; outputs: TensorSpecs } {
  /** The first input shape that is declared by a step which reads this value, whole or item by item. */
  function acceptedBy({ nodes }: Scope, depth: number, name: string): TensorSpec | undefined {
    const isIt = (read: Reference): boolean => read.depth === depth && read.name === name && read.path.length === 0;
    const specs = nodes.flatMap((node) => {
      if ('step' in node) {
        const accepted = states.has(node) ? node.step.inputShapes?.(states.get(node)) : undefined;
        return Object.entries(node.inputs).map(([input, read]) => (isIt(read) ? accepted?.[input] : undefined));
      }
      const { forEach, body } = node;
      if (!forEach || !isIt(forEach.list)) return acceptedBy(body, depth, name);
      return withLeadingDimension({ item: acceptedBy(body, node.depth + 1, forEach.as) }).item;
    });
    return specs.find((spec) => spec !== undefined);
  }
  const inputs = Object.fromEntries(fieldsOf(plan.inputs).map(({ name }) => [name, acceptedBy(plan, 0, name)]));
  return { inputs, outputs: stackedSpecs({ body: plan }, -1, () => undefined, states, inputs) };
}

function shapesOf(node: StepNode, inputs: TensorSpecs, state: unknown): TensorSpecs {
  try {
    return node.step.shapes?.(inputs, state) ?? {};
  } catch (thrown) {
    throw locate(thrown, node.where, 'step-failed', 'In "shapes", allow for inputs whose shapes are not known.');
  }
}

/** The spec of one item of a list, or of one row of a tensor. */
export const itemSpec = (list: TensorSpec | undefined): TensorSpec | undefined =>
  list && { type: list.type, shape: list.shape?.slice(1) };

function withLeadingDimension(specs: TensorSpecs, length: number | null = null): TensorSpecs {
  return mapValues(specs, (spec) => spec && { type: spec.type, shape: [length, ...(spec.shape ?? [])] });
}
