import { failure, mapValues, reasonOf } from '@inferloom/core';
import { parse } from 'yaml';

const EXAMPLES = { '--set': 'shapes={input: [1, 3]}', '--option': 'labels=[a cat, a dog]' };

/** The values of a flag that takes `KEY=YAML`. */
export function parsePairs(flag: keyof typeof EXAMPLES, pairs: Record<string, string>): Record<string, unknown> {
  return mapValues(pairs, (text, key) => {
    try {
      return parse(text, { logLevel: 'error' });
    } catch (thrown) {
      const reason = `The value of ${flag} ${key} is not YAML: ${reasonOf(thrown).split('\n')[0]}`;
      throw failure('invalid-options', reason, `Write it as in a config, such as ${flag} '${EXAMPLES[flag]}'.`);
    }
  });
}
