import { quoted } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Budget, invalid, unsupported, type Value, within } from '@inferloom/graph/build';
import { NodeAttributes } from './attributes';
import { constantCondition, type Guard, merge } from './branches';
import { ROUTING } from './handlers';
import { type Network, nameOf, type Operation, type Routine, type Source } from './network';
import { OPERATORS, runOperator } from './operators/all';
import { attempt, DEAD, type GraphValue, type Handler, isUntranslated, tensorIn, type Untranslated } from './values';

const MAX_CALL_DEPTH = 100;
/** These change the variable that is their first input. */
const WRITES =
  /^(Assign|Resource(Scatter|StridedSliceAssign|(Sparse)?Apply)|Apply|Scatter(Nd)?(Add|Sub|Update)$|CountUpTo)/;

interface Operand {
  value: GraphValue;
  guard?: Guard;
}

interface Outcome {
  outputs: GraphValue[] | GraphValue;
  guard?: Guard;
  /** For a Switch whose condition only a run settles: a guard for each output. */
  sides?: Guard[];
}

const deeper = (a: Guard | undefined, b: Guard | undefined): Guard | undefined =>
  (b?.depth ?? 0) > (a?.depth ?? 0) ? b : a;

/** Runs a graph on tensors that stand for its inputs, which inlines its functions and drops the branches not taken. */
export class Interpreter {
  /** The variables that nodes so far would write to, each with the name of one such node. */
  readonly written = new Map<GraphValue, string>();
  readonly #network: Network;
  readonly #handlers: Map<string, Handler>;
  readonly #budget: Budget;
  readonly #unread = new Set<string>();
  #depth = 0;

  constructor(network: Network, handlers: Map<string, Handler>, budget: Budget) {
    this.#network = network;
    this.#handlers = handlers;
    this.#budget = budget;
  }

  /** Refuses the attributes that no translator has read. */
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

    function read(source: Source): Operand {
      const value = bound.get(nameOf(source));
      if (value) return { value };
      const { outputs, guard, sides } = done.get(source.node) as Outcome;
      const own = Array.isArray(outputs) ? outputs[source.index] : outputs;
      const missing = (): never => unsupported(`the tensor "${nameOf(source)}"`);
      return { value: own ?? attempt(missing), guard: sides?.[source.index] ?? guard };
    }

    const nodeNamed = (name: string): Operation => nodes.get(name) ?? invalid(`there is no node "${name}"`);
    const awaitedBy = ({ after }: Operation): string[] => after.filter((each) => !fed.has(each));
    const sourcesOf = (node: Operation): Operation[] => {
      this.#budget.spendLayers((node.inputs.length + node.after.length) >> 3);
      return [...unbound(node.inputs), ...awaitedBy(node)].map(nodeNamed);
    };
    const onCycle = ({ name }: Operation): never => invalid(`the node "${name}" depends on itself`);
    for (const node of g.sourcesFirst([...unbound(results), ...effects].map(nodeNamed), sourcesOf, onCycle)) {
      const earlier = awaitedBy(node).map((each) => done.get(each) as Outcome);
      done.set(node.name, this.#step(node, node.inputs.map(read), earlier));
    }
    return results.map((source) => read(source).value);
  };

  #step(node: Operation, operands: Operand[], earlier: Outcome[]): Outcome {
    const [inputs, guards] = [operands.map(({ value }) => value), operands.map(({ guard }) => guard)];
    let guard = [...guards, ...earlier.map((each) => each.guard)].reduce(deeper, undefined);
    const isMerge = node.op === 'Merge';
    const isDead = isMerge
      ? inputs.every((each) => each === DEAD)
      : inputs.includes(DEAD) || earlier.some(({ outputs }) => outputs === DEAD);
    const work = (): GraphValue[] | Untranslated => {
      if (!isMerge) return this.#translate(node, inputs);
      const merged = merge(inputs, guards);
      guard = merged.guard;
      return [merged.output];
    };
    this.#depth++;
    const outputs = isDead ? DEAD : attempt(() => within(`the ${node.op} "${node.name}"`, work));
    this.#depth--;

    // Outside the attempt, so that an exhausted budget ends the whole translation.
    const tensors = (all: GraphValue[] | GraphValue): Value[] =>
      [all].flat().filter((each): each is Value => !each.kind);
    this.#budget.spendLayers(1);
    const readsElements = OPERATORS.has(node.op) && !/MatMul|Shape/.test(node.op);
    this.#budget.spend(readsElements ? tensors(inputs) : [], tensors(outputs));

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

    const [router, handler] = [ROUTING.get(op), this.#handlers.get(op)];
    const causes = inputs.filter(isUntranslated);
    if (!router && !handler && !OPERATORS.has(op)) {
      if (WRITES.test(op) && inputs[0]) this.written.set(inputs[0], name);
      return { kind: 'untranslated', missing: op, causes };
    }
    if (!router && causes.length > 0) return { kind: 'untranslated', causes };

    const attributes = new NodeAttributes(settings);
    const routine = (called: string): Routine => functions.get(called) ?? invalid(`there is no function "${called}"`);
    const outputs =
      (router ?? handler)?.({ node, inputs, attributes, routine, run: this.run }) ??
      runOperator(op, inputs.map(tensorIn), attributes);
    for (const each of attributes.unread) this.#unread.add(`${op}.${each}`);
    return outputs;
  }
}
