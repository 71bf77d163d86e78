const ID_NAMES = [
  /(^|[^a-z])(u|uu|gu)?id$|^(index|idx|row|no\.?|nr\.?|#|unnamed: 0)$/i,
  /[a-z]I[dD]$/,
  // Only after these words, since "acid" and "smoker_no" are features.
  /^(user|customer|client|account|member|patient|passenger|order|item|product|record|sample|case|serial|row)[ _.-]?(id|no\.?|nr\.?|num|number)$/i,
];

export const isNamedLikeId = (name: string): boolean => ID_NAMES.some((pattern) => pattern.test(name));
