import { failure } from '@inferloom/core';
import { isKonduit } from '@inferloom/konduit/index';
import { translateKonduit } from '@inferloom/konduit/load/translate';
import { isOvms } from '@inferloom/ovms/index';
import { translateOne } from '@inferloom/ovms/load/translate';
import { fullAddress } from '@inferloom/store/node/files';
import { Document, isCollection, isScalar, visit } from 'yaml';
import { type OvmsFlags, openTarget, printNotices } from './target';

/** Gives the native form of another server's config, as YAML. */
export async function convertConfig(config: string, flags: OvmsFlags): Promise<string> {
  const opened = await openTarget(config, { ...flags, cache: true });
  if (isKonduit(opened)) {
    const translation = await translateKonduit(opened, { draft: true });
    printNotices(translation.notices.map(({ message }) => message));
    return toYaml(translation.config);
  }
  if (!isOvms(opened)) {
    const remedy = 'Name a file that has "model_config_list", "serving" or "pipeline".';
    throw failure('invalid-config', `${config} is not an OVMS config, or a Konduit one.`, remedy);
  }
  // The output may be saved anywhere, so its paths are full ones.
  const spell = (path: string): string => fullAddress(path, opened.base);
  const { servable, notices } = await translateOne(opened, { draft: true, spell });
  printNotices(notices);
  return toYaml(servable.config);
}

/** Shapes and links each take one line. */
function toYaml(config: unknown): string {
  const document = new Document(config, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = true;
    },
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === 'in' && isCollection(value)) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 120 });
}
