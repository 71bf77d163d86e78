/** The values in the file, with no colour profile applied: what Node gives, and what models were trained on. */
export const AS_STORED: ImageBitmapOptions = { colorSpaceConversion: 'none', premultiplyAlpha: 'none' };
