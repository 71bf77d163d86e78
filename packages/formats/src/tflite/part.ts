import { failure, type GraphChoice, quoted, suggest } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { withDilations } from './dilations';
import { type Document, itemAt, type Operation, type Signature, type Subgraph, type Tensor } from './document';

/** After the name of a fetch, it asks for the real numbers of a quantised tensor. */
const REAL = /:real$/;

/** A tensor that is an input or output of the model. */
export interface Endpoint {
  name: string;
  aliases?: string[];
  tensor: Tensor;
  isReal?: boolean;
}

/** The part of a file that runs. */
export interface Part {
  subgraph: Subgraph;
  /** Metadata describes only the first subgraph. */
  isFirst: boolean;
  inputs: Endpoint[];
  outputs: Endpoint[];
  operations: Operation[];
}

function signatureOf({ signatures }: Document, asked?: string): Signature | undefined {
  const found = signatures.find(({ name }) => name === (asked ?? 'serving_default'));
  if (found || (asked === undefined && signatures.length < 2)) return found ?? signatures[0];
  const names = signatures.map(({ name }) => name);
  const remedy =
    names.length > 0 ? `Set "graph.signature" to one of ${quoted(names)}.` : 'Leave out "graph.signature".';
  throw failure('invalid-config', `it has no signature "${asked ?? 'serving_default'}".`, remedy);
}

/** In the subgraph's order, under the signature's names where it has them. One tensor may have several. */
function declared({ tensors }: Subgraph, listed: Tensor[], signed: [string, number][] = []): Endpoint[] {
  const places = new Map(listed.map((tensor, at) => [tensor, at]));
  const ends: Endpoint[] = signed.map(([name, index]) => {
    const tensor = itemAt(tensors, index, 'tensor');
    return { name, tensor, ...(tensor.name && tensor.name !== name && { aliases: [tensor.name] }) };
  });
  const named = new Set(ends.map(({ tensor }) => tensor));
  for (const tensor of places.keys()) if (!named.has(tensor)) ends.push({ name: tensor.name, tensor });
  return ends.sort((a, b) => (places.get(a.tensor) ?? 0) - (places.get(b.tensor) ?? 0));
}

function chosen({ tensors }: Subgraph, usual: Endpoint[], names?: string[]): Endpoint[] {
  if (!names) return usual;
  const known = [...usual, ...tensors.map((tensor) => ({ name: tensor.name, tensor }))];
  return [...new Set(names)].map((asked) => {
    const name = asked.replace(REAL, '');
    const found = known.find((each) => each.name === name);
    if (found) return { ...found, isReal: name !== asked };
    const all = known.map((each) => each.name);
    throw failure('invalid-config', `it has no tensor "${name}".`, suggest(name, all, 'tensors'));
  });
}

/** TFLite goes by numbers, so names may be missing or repeated. ONNX allows neither. */
function nameApart(ends: Endpoint[]): void {
  const taken = new Set(['']);
  for (const [index, end] of ends.entries()) {
    while (taken.has(end.name)) end.name = `${end.name || 'tensor'}_${index}`;
    taken.add(end.name);
  }
}

export function partOf(document: Document, { signature: asked, feeds, fetches }: GraphChoice = {}): Part {
  const signature = signatureOf(document, asked);
  const subgraph = document.subgraph(signature?.subgraph ?? 0);
  const usual = declared(subgraph, subgraph.inputs, signature?.inputs);
  const offered = chosen(subgraph, usual, feeds);
  const outputs = chosen(subgraph, declared(subgraph, subgraph.outputs, signature?.outputs), fetches);
  if (outputs.length === 0) invalid('it has no outputs');

  const fed = new Set(offered.map(({ tensor }) => tensor));
  const needed = new Set(outputs.map(({ tensor }) => tensor));
  const operations: Operation[] = [];
  for (const operation of withDilations(subgraph.operations, fed).toReversed()) {
    if (!operation.outputs.some((tensor) => needed.has(tensor) && !fed.has(tensor))) continue;
    operations.push(operation);
    for (const tensor of operation.inputs) if (tensor) needed.add(tensor);
  }
  // What the config or the whole model lists stays an input, even if nothing reads it.
  const inputs = offered.filter(({ tensor }) => feeds || !fetches || needed.has(tensor));
  inputs.push(...usual.filter(({ tensor }) => needed.has(tensor) && !fed.has(tensor)));
  nameApart([...inputs, ...outputs]);
  return { subgraph, isFirst: !signature?.subgraph, inputs, outputs, operations: operations.reverse() };
}
