import {
  type Document,
  type DocumentOptions,
  isScalar,
  type Node,
  type ParseOptions,
  parseDocument,
  type SchemaOptions,
  visit,
  YAMLParseError,
} from 'yaml';

/** Limited because the library searches the whole document for each alias's anchor. */
const MAX_ALIASES = 1000;

/** Parses YAML in linear time, where the library would compare each key of a map with all the others. Faults are in `errors`. */
export function parseYaml(text: string, options: ParseOptions & DocumentOptions & SchemaOptions): Document.Parsed {
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { ...options, uniqueKeys: false, logLevel: 'error' });
  if (document.errors.length > 0) return document;
  const refuse = ({ range }: Node, code: YAMLParseError['code'], reason: string): symbol => {
    document.errors.push(new YAMLParseError([range?.[0] ?? 0, range?.[1] ?? 0], code, reason));
    return visit.BREAK;
  };
  let aliases = 0;
  visit(document, {
    Alias: (_, alias) =>
      ++aliases > MAX_ALIASES ? refuse(alias, 'BAD_ALIAS', `It has more than ${MAX_ALIASES} aliases`) : undefined,
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      const again = keys.find(({ value }) => seen.size === seen.add(value).size);
      return again && refuse(again, 'DUPLICATE_KEY', `The key "${again.source}" is here twice`);
    },
  });
  return document;
}
