import { mapValues } from '../collections';
import type { ConfigDocument, KeyPath, ModelConfig, ModelSource, NodeConfig } from '../config/types';
import type { AnyStep } from '../step';
import { describeKind, type Fields, fieldsOf, isAssignable, isRecord, itemKind, type Kind } from '../values/kinds';
import { planCondition } from './condition';
import { Names, type Planned, UNKNOWN } from './names';
import { type GroupNode, type Plan, type PlannedModel, type Scope, stepsOf } from './plan';
import { type PlanContext, planStep } from './plan-step';
import { Report } from './report';
import { checkShape } from './shape';

export { MAX_NESTING, MAX_STEPS } from './shape';

const STEP_KEYS = ['with', 'in'] as const;
const GROUP_KEYS = ['forEach', 'as', 'gather', 'defer', 'outputs'] as const;

/** Checks a config and orders its steps. Throws one error with every problem found. */
export function plan(document: ConfigDocument, steps: readonly AnyStep[]): Plan {
  const report = new Report(document);
  const config = checkShape(document.value, report);
  const declared = config.models ?? {};
  const context = { steps: new Map(steps.map((step) => [step.name, step])), models: Object.keys(declared), report };
  const names = new Names(report);
  for (const { name, kind } of fieldsOf(config.inputs)) {
    if (names.has(name)) report.add(['inputs', `${name}?`], `"${name}" is both required and optional.`, 'Keep one.');
    else names.declare(name, { kind });
  }
  const { scope, kinds } = planScope(config, [], names, context);
  report.throwIfAny();

  const models: Record<string, PlannedModel> = {};
  for (const node of stepsOf(scope)) {
    for (const [option, name] of Object.entries(node.models)) {
      const { infoOnly: _, ...needs } = { ...models[name]?.needs, ...node.step.models?.[option] };
      models[name] = {
        ...(needs.embed && { embed: needs.embed }),
        ...toModelConfig(declared[name] as ModelSource),
        needs,
      };
    }
  }
  return { name: config.name, inputs: config.inputs, outputKinds: kinds, models, ...scope };
}

export function toModelConfig(model: ModelSource | ModelConfig): ModelConfig {
  return isRecord(model) && 'source' in model ? (model as unknown as ModelConfig) : { source: model as ModelSource };
}

function planScope(
  config: NodeConfig,
  at: KeyPath,
  names: Names,
  context: PlanContext,
): { scope: Scope; kinds: Fields } {
  const steps = Object.entries(config.steps ?? {});
  const taken = names.depth === 0 ? 'an input' : 'the item';
  for (const [name, node] of steps) {
    const path = [...at, 'steps', name];
    if (names.has(name)) context.report.add(path, `"${name}" names ${taken} already.`, 'Rename the step.');
    else names.declare(name, (reads) => planNode(node, path, reads, names, context));
  }
  for (const [name] of steps) names.plan(name);

  const outputs = mapValues(config.outputs ?? {}, (text, name) => names.resolve(text, [...at, 'outputs', name]));
  return {
    scope: { nodes: names.nodes, outputs: mapValues(outputs, ({ reference }) => reference) },
    kinds: mapValues(outputs, ({ kind }) => kind),
  };
}

function planNode(config: NodeConfig, at: KeyPath, reads: string[], names: Names, context: PlanContext): Planned {
  const { report } = context;
  if ((config.use === undefined) === (config.steps === undefined)) {
    const reason = `This has ${config.use === undefined ? 'neither "use" nor' : 'both "use" and'} "steps".`;
    report.add(at, reason, 'Write "use" for one step, or "steps" for a group.');
    return { kind: UNKNOWN };
  }
  const isGroup = config.steps !== undefined;
  const key = (isGroup ? STEP_KEYS : GROUP_KEYS).find((each) => config[each] !== undefined);
  if (key) {
    const remedy = isGroup
      ? 'Move it to one of the steps inside.'
      : 'Put the step under "steps" in a group that has this key.';
    report.add([...at, key], `"${key}" belongs to a ${isGroup ? 'step' : 'group'}.`, remedy);
    // Its references assume the missing group, so checking them would only add noise.
    if (!isGroup) return { kind: UNKNOWN };
  }

  const base = {
    name: String(at.at(-1)),
    where: { ...report.placeOf(at), step: at.filter((_, index) => index % 2 === 1).join('.') },
    when: config.when === undefined ? undefined : planCondition(config.when, [...at, 'when'], names, report),
    depth: names.depth,
    runOn: config.runOn,
    reads,
  };
  if (isGroup) {
    const { kind, ...group } = planGroup(config, at, names, context);
    return { kind, node: { ...base, ...group } };
  }
  const planned = planStep(config, at, names, context);
  return planned ? { kind: planned.step.outputs, node: { ...base, ...planned, wanted: [] } } : { kind: UNKNOWN };
}

function planGroup(
  config: NodeConfig,
  at: KeyPath,
  outer: Names,
  context: PlanContext,
): Pick<GroupNode, 'forEach' | 'defer' | 'body'> & { kind: Kind } {
  const { report } = context;
  const names = new Names(report, outer);
  if (!config.outputs) report.add(at, 'This group gives nothing.', 'Add "outputs".');
  if (config.forEach === undefined) {
    if (config.as ?? config.gather) report.add(at, '"as" and "gather" go with "forEach".', 'Add it, or remove them.');
    const { scope, kinds } = planScope(config, at, names, context);
    const defer = config.defer === undefined ? undefined : planDefer(config.defer, [...at, 'defer'], outer, report);
    return { body: scope, defer, kind: config.outputs ? kinds : UNKNOWN };
  }
  if (config.defer !== undefined)
    report.add([...at, 'defer'], 'A forEach cannot be deferred.', 'Defer a group inside it, or around it.');

  const { as = 'item', gather = 'list' } = config;
  const list = outer.resolve(config.forEach, [...at, 'forEach']);
  const item = list.kind === 'tensor' || list.kind === 'json' ? list.kind : itemKind(list.kind);
  if (!item) {
    const inner = fieldsOf(list.kind).find(({ kind }) => itemKind(kind));
    const remedy = inner ? `Did you mean "${config.forEach}.${inner.name}"?` : 'Name a list or a tensor.';
    report.add([...at, 'forEach'], `"${config.forEach}" is ${describeKind(list.kind)}, not a list.`, remedy);
  }
  names.declare(as, { kind: item ?? UNKNOWN });
  const { scope, kinds } = planScope(config, at, names, context);
  for (const { name, kind } of gather === 'stack' ? fieldsOf(kinds) : []) {
    if (isAssignable(kind, 'tensor')) continue;
    report.add(
      [...at, 'outputs', name],
      `Only tensors stack, and this is ${describeKind(kind)}.`,
      'Use "gather: list".',
    );
  }
  const gathered: Kind = gather === 'stack' ? kinds : [kinds];
  return { forEach: { list: list.reference, as, gather }, body: scope, kind: config.outputs ? gathered : UNKNOWN };
}

function planDefer(text: string, at: KeyPath, outer: Names, report: Report): GroupNode['defer'] {
  const { reference: key, kind } = outer.resolve(text, at);
  if (!isAssignable(kind, 'number') && !isAssignable(kind, 'string')) {
    report.add(
      at,
      `"${text}" is ${describeKind(kind)}.`,
      'Name a number or a string that stays the same from frame to frame.',
    );
  }
  return key;
}
