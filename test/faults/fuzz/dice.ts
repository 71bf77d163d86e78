import { seeded } from '../../support/random';

export function diceFor(seed: number) {
  const random = seeded(seed);
  // The first draws of neighbouring seeds are alike.
  for (let i = 0; i < 8; i++) random();
  const below = (most: number) => Math.floor(random() * most);
  return { below, chance: (share: number) => random() < share, pick: <T>(list: T[]) => list[below(list.length)] };
}

export type Dice = ReturnType<typeof diceFor>;

/** Small enough to be allocated and large enough to hurt; at the edges of each width; and past any memory. */
export const ODD_NUMBERS = [0, -1, -2, 1, 2, 3, 255, 65_535, 3e6, 3e7, 4e8, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 2 ** 53];
