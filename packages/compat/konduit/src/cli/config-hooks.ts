import type { ConfigFormatHooks } from '@inferloom/command/pack';
import { isKonduit } from '../index';
import { translateKonduit } from '../translate';

export const configHooks: ConfigFormatHooks = {
  matches: isKonduit,
  async convert(opened) {
    const { config, notices } = await translateKonduit(opened, { draft: true });
    return { config, notices: notices.map(({ message }) => message) };
  },
};
