import { invalid } from '@inferloom/graph/errors';
import type { Operation, Operations, Source } from './network';

const first = (node: Operation): Source => node.inputs[0] ?? invalid(`the ${node.op} "${node.name}" has no input`);
const outputOf = ({ name }: Operation, index = 0): Source => ({ node: name, index });

/**
 * TensorFlow 1, and freezing, spell a loop out: each variable goes through Enter, Merge and Switch, and from there to
 * Exit or, by NextIteration, back to Merge. This makes one While node of each such loop.
 */
export function restoreLoops(nodes: Operations): void {
  const frames = new Map<string, Operation[]>();
  const readers = new Map<string, Operation[]>();
  const addTo = (lists: typeof frames, key: string, node: Operation): unknown =>
    lists.get(key)?.push(node) ?? lists.set(key, [node]);
  for (const node of nodes.values()) {
    if (node.op === 'Enter' || node.op === 'RefEnter') addTo(frames, String(node.settings.frame_name), node);
    if (!['Merge', 'Switch', 'Exit'].includes(node.op)) continue;
    // A conditional inside the loop has a Switch too.
    if (node.op === 'Switch' && nodes.get(node.inputs[1]?.node ?? '')?.op !== 'LoopCond') continue;
    addTo(readers, `${node.op} ${first(node).node}`, node);
  }
  const readersOf = (op: string, node?: Operation): Operation[] => (node && readers.get(`${op} ${node.name}`)) ?? [];
  const nextOf = (merge: Operation): Operation | undefined => nodes.get(merge.inputs[1]?.node ?? '');

  for (const [frame, enters] of frames) {
    const variables = enters.map((enter) => {
      const merge = readersOf('Merge', enter).find((each) => nextOf(each)?.op === 'NextIteration');
      const [switchNode] = readersOf('Switch', merge);
      const next = merge ? first(nextOf(merge) as Operation) : outputOf(enter);
      return { switchNode, next, names: [outputOf(merge ?? enter), ...(switchNode ? [outputOf(switchNode, 1)] : [])] };
    });
    const test = nodes.get(variables.find(({ switchNode }) => switchNode)?.switchNode?.inputs[1]?.node ?? '');
    // Nothing can leave it.
    if (!test) continue;
    const shared = { nodes, parameters: variables.map(({ names }) => names), effects: [] };
    const name = `${frame} (loop)`;
    nodes.set(name, {
      name,
      op: 'While',
      inputs: enters.map(first),
      after: enters.flatMap(({ after }) => after),
      settings: {},
      loop: {
        condition: { ...shared, results: [first(test)] },
        body: { ...shared, results: variables.map(({ next }) => next) },
      },
    });
    for (const [index, { switchNode }] of variables.entries()) {
      for (const exit of readersOf('Exit', switchNode))
        nodes.set(exit.name, { ...exit, op: 'Identity', inputs: [{ node: name, index }], after: [], settings: {} });
    }
  }
}
