import { InferloomError } from '@inferloom/core/errors';

const OUT_OF_MEMORY =
  /Failed to allocate|allocation failed|bad_alloc|bad_array_new_length|(integer|size|calculation) overflow|too large/i;
/** A GPU that has failed, or an operator that the engine lacks. */
const SERVER_FAULT =
  /\b(CUDA|CUDNN|CUBLAS|TensorRT|DirectML|Dml\w*|CoreML|WebGPU|HRESULT)\b|not (yet )?(implemented|registered)/i;

/**
 * When a loaded model rejects a request's values, such as an index out of range or a divisor of 0, the fault is the
 * client's. The engine's message quotes those values, so as a 4xx it reaches the client and stays out of the log.
 */
export function asInputError(thrown: unknown): unknown {
  if (!(thrown instanceof InferloomError) || thrown.code !== 'step-failed' || !thrown.where.model) return thrown;
  const { reason, where, cause } = thrown;
  if (cause instanceof TypeError || SERVER_FAULT.test(reason)) return thrown;
  if (OUT_OF_MEMORY.test(reason))
    return new InferloomError('over-limit', { reason, where, cause, remedy: 'Send inputs that take less memory.' });
  return new InferloomError('invalid-input', { ...thrown.toJSON(), cause });
}
