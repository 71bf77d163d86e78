import { InferloomError } from '@inferloom/core/errors';

const OUT_OF_MEMORY =
  /Failed to allocate|allocation failed|bad_alloc|bad_array_new_length|(integer|size|calculation) overflow|too large/i;
/** A GPU that has failed, or an operator that the engine lacks. */
const OF_THE_SERVER =
  /\b(CUDA|CUDNN|CUBLAS|TensorRT|DirectML|Dml\w*|CoreML|WebGPU|HRESULT)\b|not (yet )?(implemented|registered)/i;

/**
 * A model that has loaded and then refuses a request's values, such as an index out of range or a divisor of 0, is not
 * at fault. The engine's words quote those values, so they must reach the client and stay out of the log, as a 4xx's do.
 */
export function blameValues(thrown: unknown): unknown {
  if (!(thrown instanceof InferloomError) || thrown.code !== 'step-failed' || !thrown.where.model) return thrown;
  const { reason, where, cause } = thrown;
  if (cause instanceof TypeError || OF_THE_SERVER.test(reason)) return thrown;
  if (OUT_OF_MEMORY.test(reason))
    return new InferloomError('over-limit', { reason, where, cause, remedy: 'Send inputs that take less memory.' });
  return new InferloomError('invalid-input', { ...thrown.toJSON(), cause });
}
