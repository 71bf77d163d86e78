import { failure, type InferloomError } from '@inferloom/core';

const DECODED = ['jpeg', 'jpg', 'png', 'webp', 'gif', 'avif'];

/** Says what a file that would not decode is. Its libraries are loaded only then. */
export async function explainUndecodable(bytes: Uint8Array, cause: unknown): Promise<InferloomError> {
  const refuse = (reason: string, remedy: string): InferloomError => failure('invalid-image', reason, remedy, cause);
  if (bytes.length === 0) return refuse('The file is empty.', 'Check that it was copied whole.');
  const { filetypename } = await import('magic-bytes.js');
  const start = new TextDecoder().decode(bytes.subarray(0, 256));
  // A transfer as text changes the line ends or the first byte of a PNG's signature, and leaves its name.
  const [format] = /^.PNG/s.test(start) ? ['png'] : filetypename(bytes.subarray(0, 4096));
  if (format && DECODED.includes(format)) {
    return refuse(
      `The file is a ${format === 'jpg' ? 'JPEG' : format.toUpperCase()} of ${bytes.length} bytes that is damaged or cut off.`,
      'Get it again.',
    );
  }
  const remedy = 'Pass a JPEG, PNG, WebP, GIF or AVIF picture.';
  if (format?.startsWith('hei')) return refuse('The file is HEIC, which cannot be decoded here.', remedy);
  const named = /<svg/i.test(start) ? 'SVG' : /^\s*<(!doctype )?html/i.test(start) ? 'HTML' : format?.toUpperCase();
  return refuse(
    named ? `The file is ${named}, which is not a picture that can be decoded here.` : 'The file is not a picture.',
    remedy,
  );
}
