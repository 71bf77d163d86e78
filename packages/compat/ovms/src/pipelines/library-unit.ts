import { type AnyStep, type Fields, fieldsOf, type KeyPath, locate, quoted, suggest } from '@inferloom/core';
import type { Context } from '../context';
import type { StockNode } from '../nodes/stock-node';
import type { NodeEntry } from '../schema';
import type { Spec } from '../spec';
import { stockNodes } from '../steps/index';
import type { ConfigBuilder } from './builder';
import { readParams } from './params';
import type { Unit, UnitPort, Usage } from './unit';

const MODULE = /\.[cm]?[jt]s$/i;
const STOCK_FILE = /(?:^|[\\/])(?:lib)?custom_node_(\w+)\.(?:so[.\d]*|dll|dylib)$/i;

export function stockNodeOf({ library_name: name }: NodeEntry, { config }: Context): StockNode | undefined {
  const path = config.custom_node_library_config_list?.find((library) => library.name === name)?.base_path ?? '';
  return stockNodes.find((each) => each.name === STOCK_FILE.exec(path.trim())?.[1]?.toLowerCase());
}

/** A custom node's step: the stock one of its file's name, or else the user's own of the library's name. */
export async function libraryUnit(
  node: NodeEntry,
  at: KeyPath,
  usage: Usage,
  builder: ConfigBuilder,
  context: Context,
): Promise<Unit> {
  const { library_name: name } = node;
  if (name === undefined) throw context.fault(at, `The node "${node.name}" names no library.`, 'Add "library_name".');
  const libraries = context.config.custom_node_library_config_list ?? [];
  const index = libraries.findIndex((library) => library.name === name);
  const path = libraries[index]?.base_path.trim();
  if (path === undefined) {
    const reason = `The node "${node.name}" needs the library "${name}", which the config does not have.`;
    const names = libraries.map((library) => library.name);
    throw context.fault([...at, 'library_name'], reason, suggest(name, names, 'libraries'));
  }
  const unit = (use: string, options: object, inputs: Unit['inputs'], outputs: UnitPort[]): Unit => ({
    title: `the library "${name}"`,
    inputs,
    outputs,
    write(level, wanted, feeds) {
      const wires = Object.fromEntries([...feeds].map(([{ names }, from]) => [names[0], from]));
      const settings = Object.keys(options).length > 0 && { with: { ...options } };
      const step = builder.add(level, wanted, { use, ...settings, in: wires });
      return ({ names }) => `${step}.${names[0]}`;
    },
  });

  const stock = stockNodeOf(node, context);
  if (stock) {
    const { written, settings } = readParams(node, stock, at, context);
    const { inputs, outputs } = stock.ports(settings);
    return unit(stock.step.name, written, portsOf(inputs), portsOf(outputs));
  }

  const libraryAt = ['custom_node_library_config_list', index, 'base_path'];
  const modules = MODULE.test(path) ? [context.spell(path)] : [];
  const steps = await context.host.steps(modules).catch((thrown) => {
    throw locate(thrown, context.placeOf(libraryAt), 'invalid-config', 'Correct the module.');
  });
  const step = steps.findLast((each) => each.name === name);
  builder.config.modules = [...new Set([...builder.config.modules, ...modules])];
  if (!step) {
    reportMissingStep(name, path, usage, libraryAt, context);
    builder.missingSteps.add(name);
  }

  const { params = {} } = node;
  const takesParams = !step || step.options !== undefined;
  if (!takesParams && Object.keys(params).length > 0) {
    context.notice([...at, 'params'], `The step "${name}" does not get these.`, 'Give it a schema under "options".');
  }
  const outputs = ownPorts(step?.outputs, usage.outputs, specsOf(step));
  return unit(name, takesParams ? params : {}, ownPorts(step?.inputs, usage.inputs), outputs);
}

const portsOf = (specs: Record<string, Spec>): UnitPort[] =>
  Object.entries(specs).map(([name, spec]) => ({ names: [name], spec }));

/** What a user's step says of its outputs with no input known. A step with `load` cannot say until it has loaded. */
function specsOf(step: AnyStep | undefined): Record<string, Spec | undefined> {
  return (step && !step.load && step.shapes?.({}, undefined)) || {};
}

function ownPorts(
  kinds: Fields | undefined,
  used: string[],
  specs: Record<string, Spec | undefined> = {},
): Unit['inputs'] {
  const fields = !kinds || '*' in kinds ? used.map((name) => ({ name, optional: false })) : fieldsOf(kinds);
  return fields.map(({ name, optional }) => ({ names: [name], spec: specs[name] ?? {}, isOptional: optional }));
}

function reportMissingStep(name: string, path: string, usage: Usage, at: KeyPath, context: Context): void {
  const kinds = (names: string[]): string =>
    `{ ${names.map((each) => `${JSON.stringify(each)}: "tensor"`).join(', ')} }`;
  const code = [
    'import { defineStep, serveSteps } from "inferloom/worker";',
    `serveSteps([defineStep({ name: ${JSON.stringify(name)}, inputs: ${kinds(usage.inputs)}, outputs: ${kinds(usage.outputs)}, run(inputs) { … } })]);`,
  ].join('\n    ');
  const inPage = 'A page names the module in its "worker" option.';
  if (MODULE.test(path)) {
    throw context.fault(at, `No step "${name}" is served by ${path}.`, `${inPage} It should hold:\n    ${code}`);
  }
  const stock = quoted(stockNodes.map((each) => each.name));
  const reason = `${path} is native code, and not one of the stock nodes that are built in (${stock}).`;
  const remedy = `Set "base_path" to an ES module in its place, such as "./${name}.js". ${inPage} It should hold:\n    ${code}`;
  context.reportMissing(at, reason, remedy, 'invalid-config');
}
