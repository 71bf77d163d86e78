/** The magic number and the version. By itself it is a valid, empty module. */
export const MODULE_HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
