import { choice, count, type KeyPath, suggest } from '@inferloom/core';
import * as z from 'zod/mini';
import { anything, type Keys, mapOf, normaliseKey, peek, Section, text } from '../section';
import { COMMON_KEYS, type Flow, replacing, type ValueTracker } from './flow';
import { translateStep } from './types';

/** What a step names to read the request. */
const INPUT = 'input';
const MAX_STEPS = 200;

const index = z.int().check(z.gte(0));
const SWITCH_KEYS = {
  '@type': choice('INT_SWITCH', 'STRING_SWITCH'),
  numOutputs: count.check(z.lte(MAX_STEPS)),
  fieldName: text,
  map: mapOf(index),
};

interface Node extends Flow {
  /** Set on a switch. */
  branches?: number;
}

/** Translates the steps that lead to `outputStep`, each after those that it reads. */
export async function translateGraph(
  pipeline: Section<{ steps: z.ZodMiniType; outputStep: typeof text }>,
  steps: Record<string, unknown>,
  request: Flow,
  tracker: ValueTracker,
): Promise<Flow> {
  const { diagnostics } = pipeline;
  const unknown = replacing(request, request.data, undefined);
  const names = Object.keys(steps);
  if (names.length > MAX_STEPS)
    return pipeline.fault('steps', `There are over ${MAX_STEPS} steps.`, 'Split the pipeline.') ?? unknown;
  const done = new Map<string, Node>([[INPUT, request]]);

  async function visit(name: string, from: KeyPath, open: string[]): Promise<Node> {
    const known = done.get(name);
    if (known) return known;
    if (!names.includes(name))
      return diagnostics.add(from, `There is no step "${name}".`, suggest(name, [INPUT, ...names], 'steps')) ?? unknown;
    if (open.includes(name)) {
      const cycle = [...open.slice(open.indexOf(name)), name].join(' → ');
      return diagnostics.add(from, `There is a cycle: ${cycle}.`, 'Change one of these inputs.') ?? unknown;
    }
    const [given, path] = [steps[name], pipeline.at('steps', name)];
    const at = [...path, '@input'];
    const sources: Node[] = [];
    for (const source of [peek(given, '@input') ?? []].flat())
      sources.push(await visit(String(source), at, [...open, name]));
    const type = normaliseKey(String(peek(given, '@type')));
    const [source = unknown] = sources;
    if (sources.length === 0)
      diagnostics.add(at, 'This is missing.', `Name the step that it reads, or "${INPUT}" for the request.`);
    else if (sources.length > 1 && type !== 'merge' && type !== 'any')
      diagnostics.add(at, 'Only MERGE and ANY read several steps.', 'Name one.');
    if (type !== 'switchoutput' && sources.some(({ branches }) => branches))
      diagnostics.add(at, 'Only a SWITCH_OUTPUT reads a SWITCH.', 'Put one between them.');

    const read = <K extends Keys>(keys: K) => new Section(given, { ...COMMON_KEYS, ...keys }, path, diagnostics);
    let node: Node;
    if (type === 'merge' || type === 'any') node = join(type, read({}).path, name, sources, tracker);
    else if (type === 'switch') node = split(read({ switchFn: anything }), name, source, tracker);
    else if (type === 'switchoutput') node = branchOf(read({ outputNum: index, switchName: anything }), source);
    else node = { ...(await translateStep(given, path, name, source, tracker)).flow, branches: undefined };
    done.set(name, node);
    return node;
  }

  const last = pipeline.need('outputStep', 'the name of the step that gives the result');
  if (last === undefined) return unknown;
  const result = await visit(last, pipeline.at('outputStep'), []);
  for (const name of names.filter((each) => !done.has(each)))
    diagnostics.notice(
      pipeline.at('steps', name),
      `This does not lead to "${last}", and is not run.`,
      'Merge it in, or remove it.',
    );
  return result;
}

function join(type: 'merge' | 'any', path: KeyPath, name: string, sources: Flow[], { builder }: ValueTracker): Flow {
  const wires = Object.fromEntries(sources.map(({ data }, place) => [`source${place + 1}`, data]));
  const node = { use: `konduit.${type}`, with: { count: sources.length }, in: wires };
  return {
    data: `${builder.writerFor(name, path).add(node)}.data`,
    made: new Map(sources.flatMap(({ made }) => [...made])),
    hasRequest: sources.some(({ hasRequest }) => hasRequest),
    isOpen: sources.some(({ isOpen }) => isOpen),
    isBranch: sources.some(({ isBranch }) => isBranch),
  };
}

function split(step: Section<{ switchFn: typeof anything }>, name: string, flow: Flow, tracker: ValueTracker): Node {
  if (step.need('switchFn', 'an INT_SWITCH or a STRING_SWITCH') === undefined) return { ...flow, branches: MAX_STEPS };
  const chooser = step.child('switchFn', SWITCH_KEYS);
  const byText = chooser.need('@type', 'INT_SWITCH or STRING_SWITCH') === 'STRING_SWITCH';
  const key = chooser.need('fieldName', 'the name of the value that decides');
  const cases = byText ? chooser.need('map', 'the number of the output for each text') : undefined;
  const branches = chooser.need('numOutputs', 'the number of outputs') ?? MAX_STEPS;
  for (const [value, branch] of Object.entries(cases ?? {})) {
    if (branch >= branches)
      step.diagnostics.add(chooser.at('map', value), `There are only ${branches} outputs.`, 'Count from 0.');
  }
  if (key) tracker.read(flow, key, byText ? 'string' : 'integer', chooser.at('fieldName'));
  const node = { use: 'konduit.switch', with: { key, count: branches, cases }, in: { data: flow.data } };
  return { ...flow, data: `${tracker.builder.writerFor(name, step.path).add(node)}.branches`, branches };
}

function branchOf(step: Section<typeof COMMON_KEYS & { outputNum: typeof index }>, { branches, ...flow }: Node): Node {
  const number = step.need('outputNum', "the number of the switch's output, from 0") ?? 0;
  if (branches === undefined) step.fault('@input', 'This is not a SWITCH.', 'Name one.');
  else if (number >= branches) step.fault('outputNum', `The switch has only ${branches} outputs.`, 'Count from 0.');
  return { ...flow, data: `${flow.data}.${number}`, isBranch: true };
}
