import type { StreamContext } from '@inferloom/core';

/** Ids start this much higher after a worker is replaced, so that none is given twice. */
const IDS_AN_EPOCH = 1_000_000_000;

export const firstIdOf = (stream?: StreamContext): number => (stream?.epoch ?? 0) * IDS_AN_EPOCH + 1;
