// The node cases of ONNX's backend tests, from its Python package.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ARRAY_OF } from '@inferloom/core';
import { hasNode } from '@inferloom/graph/nodes';
import { operatorNamed } from '@inferloom/graph/ops/table';
import { simplify } from '@inferloom/graph/passes/simplify';
import { decodeElements } from '@inferloom/graph/tensor/bytes';
import { decodeOnnx } from '../../../packages/formats/src/onnx/decode';
import { kept } from '../../support/kept';
import { PYTHON, ROOT } from '../../support/paths';

/** The compiler has these besides the table's: as passes, or as rules of its own. */
const REWRITTEN = ['Attention', 'Constant', 'If'];
export const COMPILER_ONLY = ['Dropout', 'QLinearConv', 'QLinearMatMul'];

const isClaimed = (op) => !!operatorNamed(op)?.evaluate || REWRITTEN.includes(op) || COMPILER_ONLY.includes(op);
const bytesOf = (text) => new Uint8Array(Buffer.from(text, 'base64'));

function tensorOf({ type, shape, bytes: text }) {
  const bytes = bytesOf(text);
  return { type, shape, bytes, data: decodeElements(type, bytes) };
}

/** Three suites read them, and ONNX takes seconds to make them, so they are kept for each script and version. */
function printedCases() {
  const script = fileURLToPath(new URL('cases.py', import.meta.url));
  const python = (...args) => execFileSync(PYTHON, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const version = python('-c', 'from importlib.metadata import version; print(version("onnx"))');
  const key = createHash('sha256').update(readFileSync(script)).update(version).digest('hex').slice(0, 16);
  return kept(join(ROOT, `.cache/onnx-cases/${key}.jsonl`), () => python(script));
}

/** The cases that have only operators and element types which are claimed. */
export async function claimedCases() {
  const lines = (await printedCases()).trim().split('\n');
  return lines.flatMap((line) => {
    const { model, inputs, outputs, ...rest } = JSON.parse(line);
    if (![...inputs, ...outputs].every((tensor) => tensor && tensor.type in ARRAY_OF)) return [];
    const graph = simplify(decodeOnnx(bytesOf(model), []));
    const hasOnlyTensors = [...graph.inputs, ...graph.outputs].every(({ type }) => type !== undefined);
    if (!hasOnlyTensors || hasNode(graph, ({ op }) => !isClaimed(op))) return [];
    return { ...rest, graph, inputs: inputs.map(tensorOf), outputs: outputs.map(tensorOf) };
  });
}

/** The case's graph, with its inputs from this one on as constants. */
export function withConstants({ graph, inputs }, first) {
  const constants = graph.inputs.map(({ name }, index) => [name, inputs[index]]).slice(first);
  return { ...graph, inputs: graph.inputs.slice(0, first), constants: new Map([...graph.constants, ...constants]) };
}

/** Throws unless the outputs are the case's, by the rule and the tolerances of ONNX's own runner. */
export function compare(results, { outputs, rtol, atol }) {
  for (const [index, expected] of outputs.entries()) {
    const { type, shape, data } = results[index];
    const [found, wanted] = [`${type} [${shape}]`, `${expected.type} [${expected.shape}]`];
    if (found !== wanted) throw new Error(`output ${index} is ${found}, and not ${wanted}`);
    const isClose = (x, y) =>
      x === y ||
      Object.is(x, y) ||
      (type.startsWith('float') && Number.isFinite(y) && Math.abs(x - y) <= atol + rtol * Math.abs(y));
    const at = expected.data.findIndex((element, i) => !isClose(data[i], element));
    if (at >= 0) throw new Error(`output ${index} has ${data[at]} for ${expected.data[at]} at ${at}`);
  }
}

/** The message of each case that fails the check, by its name. */
export async function failuresOf(cases, check) {
  const failures = {};
  for (const [index, each] of cases.entries()) {
    try {
      await check(each, index);
    } catch (thrown) {
      failures[each.name] = thrown.message;
    }
  }
  return failures;
}
