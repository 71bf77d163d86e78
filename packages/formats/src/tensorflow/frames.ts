import { invalid } from '@inferloom/graph/errors';
import { groupBy } from '../tables';
import type { Operation, Operations, Source } from './network';

const first = (node: Operation): Source => node.inputs[0] ?? invalid(`the ${node.op} "${node.name}" has no input`);
const outputOf = ({ name }: Operation, index = 0): Source => ({ node: name, index });

/**
 * TensorFlow 1, and freezing, spell a loop out: each variable goes through Enter, Merge and Switch, and from there to
 * Exit or, by NextIteration, back to Merge. This makes one While node of each such loop.
 */
export function restoreLoops(nodes: Operations): void {
  const frames = groupBy(nodes.values(), ({ op, settings }) =>
    /^(Ref)?Enter$/.test(op) ? [`${settings.frame_name}`] : [],
  );
  // A conditional inside the loop has a Switch too.
  const isOfLoop = ({ op, inputs }: Operation): boolean =>
    op === 'Merge' || op === 'Exit' || (op === 'Switch' && nodes.get(inputs[1]?.node ?? '')?.op === 'LoopCond');
  const readers = groupBy(nodes.values(), (node) => (isOfLoop(node) ? [`${node.op} ${first(node).node}`] : []));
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
    // A loop with no condition has no results.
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
