import type { WorkLimits } from '@inferloom/runtime/hosting/protocol';

export interface Limits extends WorkLimits {
  /** Of one request, after any decompression. */
  maxBodyBytes: number;
  /** Of all the bodies that have arrived, and the responses that wait to be read. */
  maxHeldBytes: number;
  /** The requests that may wait for one pipeline. */
  maxQueue: number;
  /** The most requests that a worker has in flight, and so the largest batch that joins them. */
  maxBatch: number;
  /** From a request's first byte to its response. A request may ask for less. */
  timeoutMs: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxBodyBytes: 32e6,
  maxHeldBytes: 256e6,
  maxPixels: 50e6,
  maxTensorBytes: 128e6,
  maxItems: 1024,
  maxNesting: 32,
  maxValues: 2e6,
  maxQueue: 128,
  maxBatch: 32,
  timeoutMs: 30_000,
};

/** A longer delay overflows a timer, which then fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  const limits: Limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(defined) };
  limits.maxHeldBytes = Math.max(limits.maxHeldBytes, limits.maxBodyBytes);
  limits.timeoutMs = Math.min(limits.timeoutMs, MAX_TIMER_MS);
  return limits;
}
