/** The keys of a trained file's ONNX metadata: the column that it predicts, and what it takes a NaN for, if anything. */
export const [LABEL_KEY, MISSING_KEY] = ['inferloom.label', 'inferloom.missing'];
