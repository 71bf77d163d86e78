/** Faces a second. A stream through `nameFaces` takes 5 to 10 for each face in view. */
export const IDENTIFY_RATE = 200;

/** About 600,000 photos. */
export const MAX_IMPORT_BYTES = 1e9;
