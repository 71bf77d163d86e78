import { attributeOf, type Draft, edited, intAttribute } from './draft';
import { isStandard } from './graph';
import type { Attribute, Node } from './onnx_pb';

/** The first with a scale for each channel. */
export const OPSET = 13;
const [FLOAT, INT] = [1, 2];

/** Attributes that became inputs, in the inputs' order, and the opset in which they did. */
const MOVED: Record<string, [since: number, ...names: string[]]> = {
  Slice: [10, 'starts', 'ends', 'axes'],
  TopK: [10, 'k'],
  Clip: [11, 'min', 'max'],
  Pad: [11, 'pads', 'value'],
  Dropout: [12, 'ratio'],
  ReduceSum: [13, 'axes'],
  Split: [13, 'split'],
  Squeeze: [13, 'axes'],
  Unsqueeze: [13, 'axes'],
};

/** Rewrites an older model for opset 13. It knows the common changes only, so the caller must check the result. */
export function raiseOpset(draft: Draft): void {
  const opset = Number(draft.model.opsetImport.find(isStandard)?.version ?? OPSET);
  if (opset >= OPSET) return;
  draft.model.opsetImport = draft.model.opsetImport.map((set) =>
    isStandard(set) ? edited(set, { version: BigInt(OPSET) }) : set,
  );
  for (const node of draft.graph.node.filter(isStandard)) {
    const [since = 0, ...names] = MOVED[node.opType] ?? [];
    if (opset < since) moveToInputs(draft, node, names);
    if (node.opType === 'BatchNormalization') node.attribute = node.attribute.filter(({ name }) => name !== 'spatial');
    if (node.opType.endsWith('Softmax') && !attributeOf(node, 'axis')) node.attribute = [intAttribute('axis', 1)];
  }
}

function moveToInputs(draft: Draft, node: Node, names: string[]): void {
  const asConstant = ({ name, type, f, i, ints }: Attribute): string =>
    type === FLOAT
      ? draft.addConstant(name, 'float32', [], Float32Array.of(f))
      : draft.addConstant(
          name,
          'int64',
          [type === INT ? 1 : ints.length],
          BigInt64Array.from(type === INT ? [i] : ints),
        );
  const moved = names.map((name) => attributeOf(node, name));
  const given = moved.slice(0, moved.findLastIndex(Boolean) + 1);
  node.input.push(...given.map((attribute) => (attribute ? asConstant(attribute) : '')));
  node.attribute = node.attribute.filter(({ name }) => !names.includes(name));
}
