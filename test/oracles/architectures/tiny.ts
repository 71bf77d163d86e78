// Tiny checkpoints and their inputs, with the numbers that record-tiny.py gave the Python libraries.
import { safetensors } from '../vision/tiny-resnet';
import recorded from './recorded/tiny.json' with { type: 'json' };

const VOCABULARY = 40;

export const { variants } = recorded;
export const variantNamed = (name) => variants.find((variant) => variant.name === name);

const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

function noise(name, length, scale, shift = 0) {
  const first = Buffer.from(name).reduce((sum, byte) => sum + byte, 0) * 131;
  const values = new Float32Array(length);
  for (let i = 0; i < Math.min(length, 65521); i++)
    values[i] = ((((first + i) ** 2 * 31 + (first + i) * 17) % 65521) / 32760 - 1) * scale + shift;
  for (let at = 65521; at < length; at += 65521) values.copyWithin(at, 0, 65521);
  return values;
}

function weight(name, shape) {
  const length = sizeOf(shape);
  if (shape.length > 1) return noise(name, length, Math.sqrt(5 / (shape.length === 3 ? shape[2] : length / shape[0])));
  return noise(name, length, 1 / 4, /(running_var|weight|lambda1)$/.test(name) ? 1 : 0);
}

/** `[name, shape, numbers]` for each tensor that the recorded words describe. */
export function tensorsOf(words: string) {
  const vectors = { '': [], b: ['bias'], n: ['bias', 'running_mean', 'running_var'] };
  return words.split(' ').flatMap((word) => {
    const [layer, size, kind] = word.split(':');
    const shape = size.split('x').map(Number);
    const named =
      kind === undefined
        ? [[layer, shape]]
        : [[`${layer}.weight`, shape], ...vectors[kind].map((part) => [`${layer}.${part}`, [shape[0]]])];
    return named.map(([name, own]) => [name, own, weight(name, own)]);
  });
}

/** `encode` turns float32 numbers into the type's own. */
export function fileOf(tensors, dtype = 'F32', encode = (numbers) => numbers) {
  const parts = tensors.map(([, , numbers]) => new Uint8Array(encode(numbers).buffer));
  let end = 0;
  const entries = tensors.map(([name, shape], i) => {
    end += parts[i].length;
    return [name, { dtype, shape, data_offsets: [end - parts[i].length, end] }];
  });
  return safetensors(Object.fromEntries(entries), Buffer.concat(parts));
}

/** The content of each file of a variant's folder, by name. */
export const filesOf = ({ files }) =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      typeof content === 'string' ? fileOf(tensorsOf(content)) : JSON.stringify(content),
    ]),
  );

/** Two images, or two texts of which the second is padded. */
export function inputsOf({ size, length, pad }) {
  if (size) {
    const shape = [2, 3, ...size];
    const data = noise('pixels', sizeOf(shape), 2).map((value, i, all) => value + (i < all.length / 2 ? 0 : 1));
    return { pixels: { type: 'float32', shape, data } };
  }
  const tensor = (value) => ({
    type: 'int64',
    shape: [2, length],
    data: BigInt64Array.from({ length: 2 * length }, (_, i) => BigInt(value(i))),
  });
  const isPadding = (i) => i >= 2 * length - 3;
  return {
    input_ids: tensor((i) => (isPadding(i) ? pad : ((i * 7) % (VOCABULARY - 4)) + 4)),
    attention_mask: tensor((i) => !isPadding(i)),
    token_type_ids: tensor((i) => i % length >= 4),
  };
}
