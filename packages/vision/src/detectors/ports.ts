import type { ModelInfo, Port } from '@inferloom/core';

/** TensorFlow adds `:0` to a name. */
export const outputNamed = ({ outputs }: ModelInfo, pattern: RegExp): Port | undefined =>
  outputs.find(({ name, aliases = [] }) => [name, ...aliases].some((each) => pattern.test(each.replace(/:0$/, ''))));

/** Of just two outputs, the boxes are the one whose rows have four numbers. */
export function boxesAndScores({ outputs }: ModelInfo): { boxes: Port; scores: Port } | undefined {
  const [boxes, other] = outputs.filter(({ shape }) => shape?.at(-1) === 4);
  const scores = outputs.find((port) => port !== boxes);
  return outputs.length === 2 && boxes && scores && !other ? { boxes, scores } : undefined;
}
