import * as g from '@inferloom/graph/build';
import { dimsIn, unsupported, type Value } from '@inferloom/graph/build';
import { type Call, type GraphValue, type Handler, type List, tensorIn, type Write } from './values';

const listIn = (value: GraphValue | undefined): List =>
  value?.kind === 'list' ? value : unsupported('this kind of list');

/** Oldest first. */
export function writesSince({ latest }: List, mark?: Write): Write[] {
  const writes: Write[] = [];
  for (let write = latest; write && write !== mark; write = write.earlier) writes.push(write);
  return writes.reverse();
}

export const withItem = (list: List, index: Value, item: Value): List => ({
  ...list,
  latest: { index, item, earlier: list.latest },
});

/** Whether these are 0, 1, 2 and so on, to the end of the list. */
function isEveryIndex(indices: Value, { length }: List): boolean {
  if (indices.shape.length !== 1 || indices.shape[0] !== dimsIn(length)[0]) return false;
  if (g.isConstant(indices)) return Array.from(indices.data).every((index, at) => index === at);
  const [start, , step] = indices.node?.op === 'Range' ? indices.node.inputs : [];
  return start?.data?.[0] === 0 && step?.data?.[0] === 1;
}

/** What was never set is zeros. */
function stack(list: List): Value {
  if (list.isFilling) unsupported('a loop that reads a list while it fills it');
  let all = list.stacked;
  for (const { index, item } of writesSince(list)) {
    const items = index.shape.length === 0 ? g.unsqueeze(item, [0]) : item;
    if (isEveryIndex(g.reshape(index, [-1]), list)) all = items;
    else {
      const shape = g.concat([g.shapeFrom(list.length), g.lengthsFrom(items, 1)], 0);
      all ??= g.expand(g.scalar(item.type, 0), shape);
      all = g.emit('ScatterND', [all, g.reshape(g.cast(index, 'int64'), [-1, 1]), items]);
    }
  }
  return all ?? unsupported('reading a list that nothing has filled');
}

const fromTensor = (stacked: Value): List => ({
  kind: 'list',
  length: g.cast(g.reshape(g.lengthsOf(stacked, 0), []), 'int32'),
  stacked,
});

function pick(list: GraphValue | undefined, index: GraphValue | undefined): Value {
  const [from, at] = [listIn(list), tensorIn(index)];
  return isEveryIndex(at, from) ? stack(from) : g.gather(stack(from), at, 0);
}

/** The types and shapes that lists declare follow from what is put in them. */
const handler =
  (work: (call: Call) => GraphValue | GraphValue[]): Handler =>
  (call) => {
    call.attributes.ignore('element_dtype', 'element_shape', 'dtype', 'num_elements');
    return [work(call)].flat();
  };

export const LISTS: Record<string, Handler> = {
  TensorListReserve: handler(({ inputs }) => ({ kind: 'list', length: tensorIn(inputs[1]) })),
  TensorListFromTensor: handler(({ inputs }) => fromTensor(tensorIn(inputs[0]))),
  'TensorListGetItem TensorListGather': handler(({ inputs: [list, index] }) => pick(list, index)),
  TensorListLength: handler(({ inputs }) => listIn(inputs[0]).length),
  TensorListStack: handler(({ inputs }) => stack(listIn(inputs[0]))),
  TensorListSetItem: handler(({ inputs: [list, index, item], attributes }) => {
    if (attributes.flag('resize_if_index_out_of_bounds')) unsupported('a list that grows');
    return withItem(listIn(list), tensorIn(index), tensorIn(item));
  }),
  // A TensorArray has a handle, and a "flow" that orders the work on it. Here the flow holds the list.
  TensorArrayV3: handler(({ inputs, attributes }) => {
    attributes.ignore('clear_after_read', 'identical_element_shapes', 'tensor_array_name');
    if (attributes.flag('dynamic_size')) unsupported('a list that grows');
    const list: List = { kind: 'list', length: tensorIn(inputs[0]) };
    return [list, list];
  }),
  'TensorArrayWriteV3 TensorArrayScatterV3': handler(({ inputs: [, index, item, flow] }) =>
    withItem(listIn(flow), tensorIn(index), tensorIn(item)),
  ),
  'TensorArrayReadV3 TensorArrayGatherV3': handler(({ inputs: [, index, flow] }) => pick(flow, index)),
  TensorArraySizeV3: handler(({ inputs }) => listIn(inputs[1]).length),
};
