import { type AnyStep, isRecord } from '@inferloom/core';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { Pack } from '@inferloom/runtime/service/pack';
import * as z from 'zod/mini';
import type { OvmsOptions } from './types';

export const ovmsPack: Pack<AnyStep, OvmsOptions> = {
  isInternal: true,
  lazySteps: { prefixes: ['ovms.'], load: async () => (await import('./steps/index')).ovmsSteps },
  dialect: {
    description: 'an OVMS config',
    options: { pipeline: z.optional(z.string()), abortOnZeroShards: z.optional(z.boolean()) },
    recognises: (config) => isRecord(config) && Object.keys(config).some((key) => /_config_list$/i.test(key)),
    translate: async (source, options) => (await import('./load/translate')).translateToRun(source, options),
  },
};

export const isOvms = ({ dialect }: OpenedConfig): boolean => dialect === ovmsPack.dialect;
