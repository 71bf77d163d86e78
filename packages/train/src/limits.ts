export const MAX_CLASSES = 1000;
/** Of one column. A summary keeps the counts of so many. */
export const MAX_CATEGORIES = 4096;
/** Longer text is prose, and never a category. */
export const MAX_CATEGORY_LENGTH = 256;
/** The numbers in an encoded row. */
export const MAX_WIDTH = 65_536;
/** The numbers in all the rows that are encoded at once. */
export const MAX_ELEMENTS = 2 ** 29;
export const MAX_WEIGHTS = 2 ** 24;
export const MAX_LAYERS = 16;
export const MAX_UNITS = 4096;
export const MAX_BATCH_SIZE = 2048;
