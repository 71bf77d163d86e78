import { pathToFileURL } from 'node:url';
import { type ConfigFormatHooks, printNotices } from '@inferloom/command';
import { plainName } from '@inferloom/core/config/names';
import { planNative } from '@inferloom/runtime/service/prepare';
import { fullAddress, nodeStore } from '@inferloom/store/node/files';
import { isOvms } from '../index';
import { LISTING_NAME, readListing } from '../load/folders';
import { translateAll, translateOne } from '../load/translate';
import { readOvmsConfig } from '../translate';
import { check } from './check';

export const configHooks: ConfigFormatHooks = {
  matches: isOvms,
  check,
  async convert(opened) {
    // The output may be saved anywhere, so its paths are absolute.
    const spell = (path: string): string => fullAddress(path, opened.base);
    const { servable, notices } = await translateOne(opened, { draft: true, spell });
    return { config: servable.config, notices };
  },
  /** Plans every model version and pipeline. The listing of folders keeps the entries of configs pulled earlier. */
  async pull(opened, mirror) {
    const { servables, unavailable, notices, listing } = await translateAll(opened);
    printNotices(notices.map(({ message }) => message));
    if (unavailable[0]) throw unavailable[0].error;
    const plans = servables.map(({ config }) => {
      const swaps = Object.entries(opened.swaps).filter(([name]) => Object.hasOwn(config.models ?? {}, name));
      return planNative({ ...opened, document: { value: config }, swaps: Object.fromEntries(swaps) });
    });
    const earlier = await readListing(pathToFileURL(mirror), nodeStore);
    const folders = { ...earlier.folders, ...listing.folders };
    const files = { ...earlier.files, ...listing.files };
    return { plans: await Promise.all(plans), files: { [LISTING_NAME]: { ...listing, folders, files } } };
  },
  modelNames: ({ document }) => readOvmsConfig(document).model_config_list.map(({ config }) => plainName(config.name)),
};
