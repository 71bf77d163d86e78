import { failure } from './errors';
import { suggest } from './suggest';
import { describeValue, isRecord } from './values/kinds';

/** Checks options on the caller's thread, which has no schemas: their names, `signal`, and listeners named "on…". */
export function checkOptions(options: unknown, known?: string[]): void {
  if (!isRecord(options))
    throw failure(
      'invalid-options',
      `The options are ${describeValue(options)}.`,
      'Pass an object with the options by name.',
    );
  for (const [name, value] of Object.entries(options)) {
    if (known && !known.includes(name))
      throw failure('invalid-options', `There is no option "${name}".`, suggest(name, known, 'options'));
    const wanted = name === 'signal' ? 'an AbortSignal' : /^on[A-Z]/.test(name) ? 'a function' : undefined;
    const callable = name === 'signal' ? (value as Partial<AbortSignal> | undefined)?.throwIfAborted : value;
    if (wanted && value !== undefined && typeof callable !== 'function') {
      throw failure('invalid-options', `The option "${name}" is ${describeValue(value)}.`, `Pass ${wanted}.`);
    }
  }
}
