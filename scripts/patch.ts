/** A change to a third-party file. `replacement` is as for `String.replace`. */
export interface Patch {
  find: string | RegExp;
  replacement: string;
}

/** Throws if a patch does not match, so that a new release of the file cannot silently undo it. */
export function applyPatches(file: string, code: string, patches: readonly Patch[]): string {
  return patches.reduce((before, { find, replacement }) => {
    const after = before.replace(find, replacement);
    if (after === before) throw new Error(`${file} does not contain ${find}. Update the patch for this release.`);
    return after;
  }, code);
}
