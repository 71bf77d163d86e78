import * as z from 'zod/mini';
import { mapValues } from '../collections';
import { options as strictOptions } from '../config/options';
import type { KeyPath, NodeConfig } from '../config/types';
import { validate } from '../config/validate';
import type { AnyStep } from '../step';
import { suggest } from '../suggest';
import {
  describeKind,
  type Fields,
  fieldsOf,
  isAssignable,
  isRecord,
  itemKind,
  type Kind,
  memberKind,
} from '../values/kinds';
import type { Names, Resolved } from './names';
import type { StepNode } from './plan';
import type { Report } from './report';

export interface PlanContext {
  steps: ReadonlyMap<string, AnyStep>;
  models: readonly string[];
  report: Report;
}

/** Checks one use of a step: its name, options, models and inputs. */
export function planStep(
  config: NodeConfig,
  at: KeyPath,
  names: Names,
  context: PlanContext,
): Pick<StepNode, 'step' | 'options' | 'models' | 'inputs'> | undefined {
  const { report, steps } = context;
  const wires = Object.entries(config.in ?? {}).map(([name, text]) => ({
    name,
    text,
    ...names.resolve(text, [...at, 'in', name]),
  }));
  const use = config.use ?? '';
  const known = steps.get(use);
  if (!known) {
    const own = 'For a step of your own, name its module under "modules" or in the "worker" option.';
    const remedy = suggest(use, [...steps.keys()].sort(), 'steps');
    return report.add([...at, 'use'], `There is no step "${use}".`, remedy.endsWith('?') ? remedy : `${remedy} ${own}`);
  }

  const written = config.with ?? {};
  const { value: options, corrected, faults } = validate(known.options ?? modelOptions(known), written);
  const step = known.ports && options ? { ...known, ...known.ports(options) } : known;
  checkWires(step, wires, at, report);
  report.addFaults([...at, 'with'], faults);
  return {
    step,
    options,
    models: findModels(step, { ...(corrected as object), ...(options as object) }, at, context),
    inputs: Object.fromEntries(wires.map(({ name, reference }) => [name, reference])),
  };
}

/** A step with no schema takes just the options that name its models. */
function modelOptions(step: AnyStep): z.ZodMiniType {
  return strictOptions(mapValues(step.models ?? {}, () => z.string()));
}

function findModels(
  step: AnyStep,
  options: Record<string, unknown>,
  at: KeyPath,
  { models, report }: PlanContext,
): Record<string, string> {
  const found: Record<string, string> = {};
  for (const option of Object.keys(step.models ?? {})) {
    const name = options[option];
    const path = [...at, 'with', option];
    if (typeof name !== 'string') continue;
    if (models.includes(name)) {
      found[option] = name;
    } else {
      const remedy = models.length > 0 ? suggest(name, models, 'models') : 'Declare it under "models".';
      report.add(path, `There is no model "${name}".`, remedy);
    }
  }
  return found;
}

function checkWires(
  step: AnyStep,
  wires: (Resolved & { name: string; text: string })[],
  at: KeyPath,
  report: Report,
): void {
  const declared = fieldsOf(step.inputs as Fields);
  const unconnected = declared.filter(({ name }) => !wires.some((wire) => wire.name === name));
  let hasStray = false;
  for (const { name, text, kind } of wires) {
    const wanted = memberKind(step.inputs, name);
    if (!wanted) {
      hasStray = true;
      const known = declared.map((field) => field.name);
      report.add([...at, 'in', name], `${step.name} has no input "${name}".`, suggest(name, known, 'inputs'));
    } else if (!isAssignable(kind, wanted)) {
      const reason = `${step.name} takes ${describeKind(wanted)} here, but "${text}" is ${describeKind(kind)}.`;
      report.add([...at, 'in', name], reason, remedyForKind(text, kind, wanted));
    }
  }
  // A misspelt input is most likely the missing one.
  for (const { name, kind } of hasStray ? [] : unconnected.filter(({ optional }) => !optional)) {
    report.add(
      [...at, 'in'],
      `${step.name} needs the input "${name}".`,
      `Add "${name}" under "in", with a reference to ${describeKind(kind)}.`,
    );
  }
}

function remedyForKind(text: string, given: Kind, wanted: Kind): string {
  const field = fieldsOf(given).find(({ kind }) => isAssignable(kind, wanted));
  if (field) return `Did you mean "${text}.${field.name}"?`;
  if (wanted === 'tensor' && isRecord(given) && '*' in given) return `Name one of its outputs, as in "${text}.output".`;
  if (itemKind(given) && !itemKind(wanted)) return 'To run the step on each item, put it in a group with forEach.';
  return `Connect a value that is ${describeKind(wanted)}.`;
}
