import { failure } from '@inferloom/core';
import { sha256 } from './hash';

export async function verify(bytes: Uint8Array, address: string, hash: string | undefined): Promise<void> {
  refusePlaceholder(bytes, address);
  const actual = hash && (await sha256(bytes));
  if (actual === hash) return;
  const reason = `${address} (${bytes.length} bytes) has the SHA-256 ${actual}, but ${hash} was expected.`;
  throw failure(
    'hash-mismatch',
    reason,
    'It is cut off, damaged or another version: get it again, or correct "sha256".',
  );
}

/** Throws for what a server or Git gives in place of a file with no error: an HTML page, an LFS pointer, or nothing. */
export function refusePlaceholder(bytes: Uint8Array, address: string): void {
  const start = new TextDecoder().decode(bytes.slice(0, 256));
  if (/^\s*<(!doctype html|html|head|body|!--|script|meta|h1|div|title)/i.test(start)) {
    const remedy =
      'Check the address: servers often answer an unknown path with their index page, and a hub\'s "/blob/" page is not the file.';
    throw failure('invalid-model', `${address} gave an HTML page, not the file.`, remedy);
  }
  if (start.startsWith('version https://git-lfs')) {
    throw failure(
      'invalid-model',
      `${address} is a Git LFS pointer, not the file.`,
      'Run "git lfs pull", or use the "/resolve/" address.',
    );
  }
  if (bytes.length === 0) throw failure('invalid-model', `${address} is empty.`, 'Get the file again.');
}
