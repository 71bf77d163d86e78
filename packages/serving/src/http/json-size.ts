import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Limits } from '../limits';

/** About what a byte of a picture takes as text, with its comma. */
const BYTES_A_NUMBER = 4;

function countNumbers(value: unknown): number {
  if (ArrayBuffer.isView(value)) return (value as Uint8Array).length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, member) => sum + countNumbers(member), 0);
}

/** JSON is written on the server's own thread, where a large picture would take all the memory that it has. */
export function checkFitsJson(outputs: unknown, { maxTensorBytes }: Limits): void {
  const numbers = countNumbers(outputs);
  if (numbers * BYTES_A_NUMBER <= maxTensorBytes) return;
  throw overLimit(
    `The outputs have ${numbers} numbers, too many for JSON.`,
    '--max-tensor-mb, or ask for a binary form',
  );
}
