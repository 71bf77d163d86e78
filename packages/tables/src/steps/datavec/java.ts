// Where Java's text differs from JavaScript's.
import { reasonOf } from '@inferloom/core';
import { invalidProcess } from './spec';

/** As `Double.toString` or `Float.toString`: `3.0`, and `1.5E10`. */
export function javaDecimal(value: number, isFloat: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  let shortest = value;
  for (let digits = 9; isFloat && digits > 0; digits--) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) shortest = shorter;
  }
  const isPlain = Math.abs(shortest) >= 1e-3 && Math.abs(shortest) < 1e7;
  const [digits = '', exponent] = (isPlain ? String(shortest) : shortest.toExponential()).split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}${exponent ? `E${Number(exponent)}` : ''}`;
}

/** JavaScript would accept these, and mean something else. */
const ONLY_JAVA = /\\[pPQAzZGhHRvVXae]|\\x\{|\[[^\]]*(?:\[|&&)/;
const SPACE = ' \\t-\\r';

export function javaRegex(pattern: string, extent: 'whole' | 'each'): RegExp {
  const [, flags = '', given = ''] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) ?? [];
  const [foreign] = ONLY_JAVA.exec(given.replace(/\\[\\[\]]/g, '_')) ?? [];
  if (foreign) throw invalidProcess(`The pattern ${pattern} has ${foreign}, which only Java understands.`);
  // Java's white space is ASCII.
  const source = given.replace(/\[(?:\\.|[^\]\\])*\]|\\./gs, (part) => {
    if (part.startsWith('[')) return part.replace(/\\./gs, (pair) => (pair === '\\s' ? SPACE : pair));
    return { '\\s': `[${SPACE}]`, '\\S': `[^${SPACE}]` }[part] ?? part;
  });
  try {
    return extent === 'each' ? new RegExp(source, `g${flags}`) : new RegExp(`(?<![^])(?:${source})(?![^])`, flags);
  } catch (thrown) {
    throw invalidProcess(`The pattern ${pattern} cannot be used: ${reasonOf(thrown)}`);
  }
}

/** Java's replacement text, in which `$0` is the match and a backslash escapes. */
export const javaReplacement = (text: string): string =>
  text.replace(/\\(.)|\$0|\$\{(\w+)\}/gs, (_, escaped?: string, group?: string) => {
    if (escaped) return escaped === '$' ? '$$' : escaped;
    return group ? `$<${group}>` : '$&';
  });
