import {
  castTensor,
  choice,
  defineStep,
  describeTensor,
  failure,
  options,
  type Pooling,
  type Tensor,
  withDefault,
} from '@inferloom/core';

export const pool = defineStep({
  name: 'text.pool',
  description: "Makes one vector `[N,D]` of each text's token vectors `[N,T,D]`. Tokens whose mask is 0 do not count.",
  options: options({
    mode: withDefault('Their `mean`, their `max`, or with `cls` the first.', choice('mean', 'cls', 'max'), 'mean'),
  }),
  inputs: { tensor: 'tensor', 'mask?': 'tensor' },
  outputs: { tensor: 'tensor' },
  run({ tensor, mask }, { options: { mode } }) {
    const [texts = 0, tokens = 0, width = 0] = tensor.shape;
    if (tensor.shape.length !== 3) {
      const remedy = 'Connect the output that has a vector for each token.';
      throw failure('tensor-mismatch', `${describeTensor(tensor)} is not [N,T,D].`, remedy);
    }
    if (mask && String(mask.shape) !== String([texts, tokens])) {
      const reason = `The mask is ${describeTensor(mask)}, for vectors of ${describeTensor(tensor)}.`;
      throw failure('tensor-mismatch', reason, 'Connect the mask of the same texts.');
    }
    const data = poolTokens(tensor, mask, mode);
    return { tensor: { type: 'float32' as const, shape: [texts, width] as number[], data } };
  },
  shapes: ({ tensor }) => ({
    tensor: { type: 'float32', shape: [tensor?.shape?.[0] ?? null, tensor?.shape?.[2] ?? null] },
  }),
});

/** `tensor` is `[N,T,D]`, and the result `[N,D]`. */
export function poolTokens(tensor: Tensor, mask: Tensor | undefined, mode: Pooling): Float32Array {
  const [texts = 0, tokens = 0, width = 0] = tensor.shape;
  const source = castTensor(tensor, 'float32').data;
  const counts = mask && castTensor(mask, 'bool').data;
  const data = new Float32Array(texts * width);
  const pooled = new Float64Array(width);
  const isMax = mode === 'max';
  for (let text = 0; text < texts; text++) {
    let seen = 0;
    pooled.fill(isMax ? -Infinity : 0);
    for (let token = text * tokens; token < (text + 1) * tokens && !(mode === 'cls' && seen); token++) {
      if (counts?.[token] === 0) continue;
      seen++;
      for (let i = 0, at = token * width; i < width; i++, at++) {
        const held = pooled[i] as number;
        pooled[i] = isMax ? Math.max(held, source[at] as number) : held + (source[at] as number);
      }
    }
    const divisor = { cls: 1, max: 1, mean: seen, 'mean-sqrt-length': Math.sqrt(seen) }[mode];
    // A text with no tokens keeps its zeros.
    if (seen > 0)
      data.set(
        pooled.map((sum) => sum / divisor),
        text * width,
      );
  }
  return data;
}
