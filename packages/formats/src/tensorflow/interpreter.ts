import { InferloomError, quoted } from '@inferloom/core';
import type { Budget } from '@inferloom/graph/build/budget';
import type { Value } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
import { Attributes } from './attributes';
import { constantCondition, type Guard, merge } from './branches';
import { type Handlers, ROUTING } from './handlers';
import { DEAD, type GraphValue, isUntranslated, tensorIn, type Untranslated } from './held';
import { type Network, nameOf, type Operation, type Routine, type Source } from './network';
import { OPERATORS, runOperator } from './operators/all';

const MAX_CALL_DEPTH = 100;
/** These change the variable that is their first input. */
const WRITES =
  /^(Assign|Resource(Scatter|StridedSliceAssign|(Sparse)?Apply)|Apply|Scatter(Nd)?(Add|Sub|Update)$|CountUpTo)/;

interface Outcome {
  outputs: GraphValue[] | GraphValue;
  guard?: Guard;
  /** For a Switch whose condition only a run settles: a guard for each output. */
  sides?: Guard[];
}

const entry = <T>(table: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

const deeper = (a: Guard | undefined, b: Guard | undefined): Guard | undefined =>
  (b?.depth ?? 0) > (a?.depth ?? 0) ? b : a;

/** Runs a graph on tensors that stand for its inputs, which inlines its functions and drops the branches not taken. */
export class Interpreter {
  /** What the nodes so far would have changed, each with the name of one such node. */
  readonly written = new Map<GraphValue, string>();
  readonly #network: Network;
  readonly #handlers: Handlers;
  readonly #budget: Budget;
  readonly #unread = new Set<string>();
  #depth = 0;

  constructor(network: Network, handlers: Handlers, budget: Budget) {
    this.#network = network;
    this.#handlers = handlers;
    this.#budget = budget;
  }

  /** Refuses the attributes that the translators have passed over. */
  checkAttributesRead(): void {
    if (this.#unread.size > 0) unsupported(`the attribute ${quoted([...this.#unread])}`);
  }

  run = ({ nodes, parameters, results, effects }: Routine, given: GraphValue[]): GraphValue[] => {
    if (given.length !== parameters.length) invalid(`it gives ${given.length} arguments for ${parameters.length}`);
    this.#budget.spendLayers(1 + ((given.length + results.length) >> 3));
    const bound = new Map(
      parameters.flatMap((all, at) => all.map((each) => [nameOf(each), given[at] as GraphValue] as const)),
    );
    const fed = new Set(parameters.flat().map(({ node }) => node));
    const done = new Map<string, Outcome>();
    const unbound = (sources: Source[]): string[] =>
      sources.flatMap((each) => (bound.has(nameOf(each)) ? [] : each.node));

    function read(source: Source): { held: GraphValue; guard?: Guard } {
      const held = bound.get(nameOf(source));
      if (held) return { held };
      const { outputs, guard, sides } = done.get(source.node) as Outcome;
      const own = Array.isArray(outputs) ? outputs[source.index] : outputs;
      return {
        held: own ?? attempt(() => unsupported(`the tensor "${nameOf(source)}"`)),
        guard: sides?.[source.index] ?? guard,
      };
    }

    // With a stack of its own, since a network may be deeper than the call stack.
    const pending = [...effects, ...unbound(results)];
    const begun = new Set<string>();
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (done.has(name)) continue;
      const node = nodes.get(name) ?? invalid(`there is no node "${name}"`);
      const after = node.after.filter((each) => !fed.has(each));
      const waiting = [...unbound(node.inputs), ...after].filter((each) => !done.has(each));
      this.#budget.spendLayers((node.inputs.length + node.after.length) >> 3);
      if (waiting.length === 0) {
        done.set(
          name,
          this.#step(
            node,
            node.inputs.map(read),
            after.map((each) => done.get(each) as Outcome),
          ),
        );
        continue;
      }
      if (begun.has(name)) invalid(`the node "${name}" depends on itself`);
      begun.add(name);
      for (const each of [name, ...waiting.reverse()]) pending.push(each);
    }
    return results.map((source) => read(source).held);
  };

  #step(node: Operation, operands: { held: GraphValue; guard?: Guard }[], earlier: Outcome[]): Outcome {
    const [inputs, guards] = [operands.map(({ held }) => held), operands.map(({ guard }) => guard)];
    let guard = [...guards, ...earlier.map((each) => each.guard)].reduce(deeper, undefined);
    const isMerge = node.op === 'Merge';
    const isDead = isMerge
      ? inputs.every((each) => each === DEAD)
      : inputs.includes(DEAD) || earlier.some(({ outputs }) => outputs === DEAD);
    this.#depth++;
    const outputs = isDead
      ? DEAD
      : attempt(() =>
          within(`the ${node.op} "${node.name}"`, () => {
            if (!isMerge) return this.#translate(node, inputs);
            const merged = merge(inputs, guards);
            guard = merged.guard;
            return [merged.output];
          }),
        );
    this.#depth--;

    // Outside the attempt, so that running out ends the whole translation.
    const tensors = (all: GraphValue[] | GraphValue): Value[] =>
      [all].flat().filter((each): each is Value => !each.kind);
    this.#budget.spendLayers(1);
    this.#budget.spend(
      entry(OPERATORS, node.op) && !/MatMul|Shape/.test(node.op) ? tensors(inputs) : [],
      tensors(outputs),
    );

    const condition = node.op === 'Switch' || node.op === 'RefSwitch' ? inputs[1] : undefined;
    if (!condition || constantCondition(condition) !== undefined) return { outputs, guard };
    const depth = (guard?.depth ?? 0) + 1;
    return { outputs, guard, sides: [false, true].map((side) => ({ condition, side, depth, outer: guard })) };
  }

  #translate(node: Operation, inputs: GraphValue[]): GraphValue[] | Untranslated {
    const { op, name, settings } = node;
    if (this.#depth > MAX_CALL_DEPTH) unsupported(`a function that calls itself, or calls ${MAX_CALL_DEPTH} deep,`);
    const { functions } = this.#network;
    const own = functions.get(op);
    if (own) return this.run(own, inputs);

    const [router, handler] = [entry(ROUTING, op), entry(this.#handlers, op)];
    const causes = inputs.filter(isUntranslated);
    if (!router && !handler && !entry(OPERATORS, op)) {
      if (WRITES.test(op) && inputs[0]) this.written.set(inputs[0], name);
      return { kind: 'refusal', missing: op, causes };
    }
    if (!router && causes.length > 0) return { kind: 'refusal', causes };

    const attributes = new Attributes(settings);
    const routine = (called: string): Routine => functions.get(called) ?? invalid(`there is no function "${called}"`);
    const outputs =
      (router ?? handler)?.({ node, inputs, attributes, routine, run: this.run }) ??
      runOperator(op, inputs.map(tensorIn), attributes);
    for (const each of attributes.unread) this.#unread.add(`${op}.${each}`);
    return outputs;
  }
}

export function attempt<T>(work: () => T): T | Untranslated {
  try {
    return work();
  } catch (error) {
    if (error instanceof InferloomError) return { kind: 'refusal', error, causes: [] };
    throw error;
  }
}
