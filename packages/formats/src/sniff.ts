// Tests of a file's first bytes, for the table of formats.
export type Sniff = (bytes: Uint8Array) => boolean;

/** Tests the first eight bytes, a character each. */
export const hasMark =
  (mark: RegExp): Sniff =>
  (bytes) =>
    mark.test(String.fromCharCode(...bytes.subarray(0, 8)));

/** Tests the start of the file as UTF-8. It is copied, since browsers decode no resizable buffer. */
export const hasText =
  (pattern: RegExp, length = 64): Sniff =>
  (bytes) =>
    pattern.test(new TextDecoder().decode(bytes.slice(0, length)));

/** It opens with the length of its JSON header, as 64 bits. */
export const isSafetensors: Sniff = (bytes) => bytes[8] === 0x7b && bytes.subarray(4, 8).every((byte) => byte === 0);

export const isXml = hasText(/^\s*<[?!a-z]/i);

/** A licence may come before the root. */
export const isPmml: Sniff = (bytes) => isXml(bytes) && hasText(/<(\w+:)?PMML\s/, 2 ** 16)(bytes);
