import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';

const MAX_NAME = 256;

/** Joiners, variation selectors and tags shape emoji and some scripts. After a Latin letter or a space they show nothing. */
const SHAPING = /[\p{Join_Control}\p{Variation_Selector}\u{e0020}-\u{e007f}]/u;
const UNSHAPED = /^$|[\s\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}]$/u;

/** In NFC, trimmed and with plain spaces, so that a name from a macOS folder or a web page equals the one that is typed. */
export function readName(given: unknown): string {
  const name = typeof given === 'string' ? given.normalize('NFC').replaceAll('\u00a0', ' ').trim() : '';
  if (name !== '' && name.length <= MAX_NAME) return name;
  throw failure('invalid-input', `The name is ${describeValue(given)}.`, `Give text of 1 to ${MAX_NAME} characters.`);
}

/** Without the zero-width spaces, soft hyphens and direction marks that come along when a name is pasted. */
export function withoutInvisible(name: string): string {
  return name
    .replace(/\p{Default_Ignorable_Code_Point}+/gu, (run, at) =>
      UNSHAPED.test(name.slice(0, at)) ? '' : [...run].filter((each) => SHAPING.test(each)).join(''),
    )
    .normalize('NFC')
    .trim();
}
