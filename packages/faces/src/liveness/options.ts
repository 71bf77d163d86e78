import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import type { LivenessChallenge, LivenessOptions } from './types';

export type Settings = Required<LivenessOptions>;

const secureRandom = (): number => (crypto.getRandomValues(new Uint32Array(1))[0] as number) / 2 ** 32;

function refuse(name: string, value: unknown, wanted: string): never {
  const given = typeof value === 'number' ? value : describeValue(value);
  throw failure('invalid-options', `"${name}" is ${given}.`, `Make it ${wanted}.`);
}

function checkRange(name: string, value: number, least: number, most: number): void {
  if (!Number.isInteger(value) || value < least || value > most)
    refuse(name, value, `a whole number from ${least} to ${most}`);
}

export function readOptions(options: LivenessOptions): Settings {
  checkOptions(options, ['turns', 'blinks', 'timeoutMs', 'mirrored', 'random']);
  const { turns = 4, blinks = 1, timeoutMs = 6000, mirrored = false, random = secureRandom } = options;
  checkRange('turns', turns, 2, 10);
  checkRange('blinks', blinks, 0, 10);
  checkRange('timeoutMs', timeoutMs, 2000, 60_000);
  if (typeof mirrored !== 'boolean') refuse('mirrored', mirrored, 'true or false');
  if (typeof random !== 'function') refuse('random', random, 'a function like Math.random');
  const checkedRandom = (): number => {
    const value = random();
    return value >= 0 && value < 1 ? value : refuse('random()', value, 'a number from 0 up to 1');
  };
  return { turns, blinks, timeoutMs, mirrored, random: checkedRandom };
}

/** Every order that has both sides is as likely as any other. */
export function drawChallenges({ turns, blinks, random }: Settings): LivenessChallenge[] {
  const below = (limit: number): number => Math.floor(random() * limit);
  // One bit a turn, but not all zeros or all ones.
  const sides = 1 + below(2 ** turns - 2);
  const challenges = Array.from(
    { length: turns },
    (_, at): LivenessChallenge => ((sides >> at) & 1 ? 'turn-left' : 'turn-right'),
  );
  for (let i = 0; i < blinks; i++) challenges.splice(below(challenges.length + 1), 0, 'blink');
  return challenges;
}
