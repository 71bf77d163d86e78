import type { Preprocessing } from '@inferloom/core';

/** As Teachable Machine's own library has it. */
export const TEACHABLE_MACHINE: Preprocessing = { resize: 'cover', filter: 'bilinear', mean: [127], scale: [127] };
