import type { Image } from './image';
import { picturesOf } from './pictures';

/** A picture's pixels on a device, such as the GPU. */
export interface Resident {
  read(): Promise<Uint8ClampedArray>;
  /** Its memory there has gone to another picture. */
  isFreed(): boolean;
}

interface Residence {
  resident: Resident;
  fetch(): Promise<void>;
}

const RESIDENCE = Symbol.for('inferloom.residence');

/** An image that stays on its device. It has `data` only once `toCpu` has fetched it. */
export function residentImage(width: number, height: number, resident: Resident): Image {
  let data: Uint8ClampedArray | undefined;
  let fetching: Promise<void> | undefined;
  const fetch = async (): Promise<void> => {
    if (!resident.isFreed()) data = await resident.read();
  };
  const image = {
    width,
    height,
    get data() {
      if (data) return data;
      throw new Error('This picture is on the GPU, and has not been fetched');
    },
  };
  return Object.defineProperty(image, RESIDENCE, {
    value: { resident, fetch: () => (fetching ??= fetch()) } satisfies Residence,
  });
}

const residenceOf = (value: unknown): Residence | undefined =>
  (value as { [RESIDENCE]?: Residence } | null | undefined)?.[RESIDENCE];

export function residentOf<R extends Resident>(value: unknown): R | undefined {
  const resident = residenceOf(value)?.resident as R | undefined;
  return resident?.isFreed() ? undefined : resident;
}

/** Fetches every picture in a value that is on a device, all at once, so that they share one read. */
export async function toCpu(value: unknown): Promise<void> {
  const fetches: Promise<void>[] = [];
  const seen = new Set<unknown>();
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part) || seen.has(part)) return;
    seen.add(part);
    const residence = residenceOf(part);
    if (residence) fetches.push(residence.fetch());
    else for (const member of picturesOf(part)?.images ?? Object.values(part)) visit(member);
  };
  visit(value);
  await Promise.all(fetches);
}
