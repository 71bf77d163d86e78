import { type ModelFlags, printNotices } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { Document, isCollection, isScalar, visit } from 'yaml';
import { FORMATS, readConfig } from './configs';

/** Gives the native form of another server's config, as YAML. */
export async function convertConfig(file: string, flags: ModelFlags): Promise<string> {
  const { opened, hooks } = await readConfig(file, { ...flags, cache: true });
  if (!hooks) {
    const kinds = FORMATS.map(
      ({ name }, index) => `${/^[AEIOU]/.test(name) ? 'an' : 'a'} ${name} ${index ? 'one' : 'config'}`,
    );
    const keys = FORMATS.flatMap((format) => format.keys.map((key) => `"${key}"`));
    const remedy = `Name a file that has ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(keys)}.`;
    throw failure('invalid-config', `${file} is not ${kinds.join(', or ')}.`, remedy);
  }
  const { config, notices } = await hooks.convert(opened);
  printNotices(notices);
  return toYaml(config);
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
