import type { ConfigFormatHooks } from '@inferloom/command/pack';
import { planKonduit } from '@inferloom/runtime/service/prepare';
import { isKonduit, translateKonduit } from '../load/translate';

export const configHooks: ConfigFormatHooks = {
  matches: isKonduit,
  check: (opened) => planKonduit(opened, true),
  async convert(opened) {
    const { config, notices } = await translateKonduit(opened, { draft: true });
    return { config, notices: notices.map(({ message }) => message) };
  },
};
