import { once } from 'node:events';

/** Replaces control characters, since a file name or a label could hold an escape sequence. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

export function print(...lines: string[]): void {
  console.log(printable(lines.join('\n')));
}

export function printNotices(notices: string[]): void {
  for (const notice of notices) console.error(printable(`notice: ${notice}`));
}

/** `where` is the file or line that failed. */
export function printError(code: string, message: string, where?: string): void {
  console.error(printable(`${where === undefined ? '' : `${where}: `}error (${code}): ${message}`));
}

/** Waits if the reader is behind, so that a long output is not buffered in memory. */
export async function writeStdout(data: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, 'drain');
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function fileSize(bytes: number): string {
  return bytes < 1e5 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
