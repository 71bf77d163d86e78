import { seeded } from '../../../test/support/random';

/** Normal numbers, so that every direction is as likely as any other. */
export function randomVector(random, length = 128) {
  return Float32Array.from({ length }, () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));
}

/** A made-up photo of a made-up person: a cosine of about 0.96 to their others, and about 0 to anyone else's. */
export function faceOf(person, photo = 0, space = 'sface') {
  const noise = randomVector(seeded(1e6 + 100 * person + photo));
  return { space, embedding: randomVector(seeded(person + 1)).map((value, i) => value + 0.2 * noise[i]) };
}

/** Someone else, who passes for that person: a cosine of about 0.7 to their photos. */
export function lookAlikeOf(person, photo = 0) {
  const [{ space, embedding }, other] = [faceOf(person, photo), faceOf(person + 5000, photo)];
  return { space, embedding: embedding.map((value, i) => value + other.embedding[i]) };
}

export const flagged = (face, ...flags) => ({ ...face, quality: { flags } });

export const namesOf = (matches) => matches.map((match) => match?.name ?? null);
