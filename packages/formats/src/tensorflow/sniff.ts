/** A SavedModel opens with its schema's version, which is 1. No ONNX file that runs has so low a number there. */
export const isSavedModel = (bytes: Uint8Array): boolean => bytes[0] === 0x08 && bytes[1] === 1 && bytes[2] === 0x12;

/** A graph opens with a node, which opens with its name and its operator. Text may match all but the last tag. */
export function isGraphDef(bytes: Uint8Array): boolean {
  const node = bytes.subarray(1, 6).findIndex((byte) => byte < 128) + 2;
  const [low = 0, high = 0] = bytes.subarray(node + 1, node + 3);
  const name = low < 128 ? 1 + low : 2 + (low - 128) + high * 128;
  return bytes[0] === 0x0a && bytes[node] === 0x0a && bytes[node + 1 + name] === 0x12;
}
