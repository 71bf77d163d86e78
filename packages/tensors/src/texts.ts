import { describeValue, failure, isTensor } from '@inferloom/core';

/** The items of an input that is a string, a list of them or a tensor of them. */
export function textsOf(value: unknown, name: string): string[] {
  const items: unknown[] = isTensor(value) && value.type === 'string' ? (value.data as string[]) : [value].flat();
  const odd = items.findIndex((item) => typeof item !== 'string');
  if (odd < 0) return items as string[];
  const reason = `${Array.isArray(value) ? `${name}[${odd}]` : name} is ${describeValue(items[odd])}.`;
  throw failure('invalid-input', reason, 'Give a string, or a list of strings.');
}
