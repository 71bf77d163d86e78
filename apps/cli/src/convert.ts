import { failure } from '@inferloom/core';
import { fullAddress } from '@inferloom/node/files';
import { isOvms, translateOne } from '@inferloom/runtime/ovms/translate';
import { Document, isCollection, isScalar, visit } from 'yaml';
import { type OvmsFlags, openTarget, printNotices } from './target';

export async function convert(config: string, flags: OvmsFlags): Promise<void> {
  const opened = await openTarget(config, { ...flags, cache: true });
  if (!isOvms(opened)) {
    throw failure('invalid-config', `${config} is not an OVMS config.`, 'Name a file that has "model_config_list".');
  }
  // The output may be saved anywhere, so its paths are full ones.
  const spell = (path: string): string => fullAddress(path, opened.base);
  const { servable, notices } = await translateOne(opened, { draft: true, spell });
  printNotices(notices);
  process.stdout.write(toYaml(servable.config));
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
