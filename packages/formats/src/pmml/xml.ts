import { invalid, unsupported } from '@inferloom/graph/errors';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { entryOf } from '../tables';

export interface Element {
  /** Without its namespace prefix. */
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** These describe a model, and have no bearing on a score. */
const IGNORED_TAGS = new Set([
  ...['Header', 'Extension', 'MiningBuildTask', 'ModelStats', 'ModelExplanation', 'ModelVerification', 'Partition'],
  ...['PCovMatrix', 'EventValues', 'Decisions', 'Taxonomy', 'Categories'],
]);
const MAX_DEPTH = 1000;

export function parsePmml(bytes: Uint8Array): Element {
  let root: XmlElement;
  try {
    // The parser expands no entity that a document declares, and fetches nothing.
    root = parseXml(decode(bytes).trimStart()).root as XmlElement;
  } catch (thrown) {
    if (thrown instanceof RangeError && /stack/.test(thrown.message)) tooDeep();
    return invalid(`the XML is not well formed. ${(thrown as Error).message.split('\n')[0]?.replace(/\.$/, '')}`);
  }
  return simplify(root, 0);
}

const tooDeep = (): never => unsupported(`XML that is nested more than ${MAX_DEPTH} deep`);

/** SAS and SPSS save in the code page that the declaration names. Category names depend on it. */
function decode(bytes: Uint8Array): string {
  const declared = /^<\?xml[^>]*encoding=["']((?!utf)[\w-]+)/i.exec(String.fromCharCode(...bytes.subarray(0, 99)));
  return new TextDecoder(declared?.[1], { fatal: true }).decode(bytes);
}

function simplify(source: XmlElement, depth: number): Element {
  if (depth > MAX_DEPTH) tooDeep();
  const tag = localName(source.name);
  const children: Element[] = [];
  for (const child of source.children) {
    if (child instanceof XmlElement && (tag === 'row' || !IGNORED_TAGS.has(localName(child.name))))
      children.push(simplify(child, depth + 1));
  }
  return { tag, attributes: source.attributes, children, text: children.length > 0 ? '' : source.text };
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The elements at a path of tags. */
export function all(parent: Element, ...path: string[]): Element[] {
  return path.reduce(
    (found, tag) => found.flatMap(({ children }) => children.filter((each) => each.tag === tag)),
    [parent],
  );
}

export function one(parent: Element, tag: string): Element {
  return parent.children.find((child) => child.tag === tag) ?? invalid(`a <${parent.tag}> has no <${tag}>`);
}

/** JPMML wrote some attributes with "x-" in front, before the standard took them in. */
export const optional = ({ attributes }: Element, name: string): string | undefined =>
  attributes[name] ?? attributes[`x-${name}`];

export function required(element: Element, name: string): string {
  return optional(element, name) ?? invalid(`a <${element.tag}> has no "${name}"`);
}

export const isSet = (element: Element, name: string): boolean => /^(true|1)$/.test(optional(element, name) ?? '');

/** `undefined` for text that is no number. */
export function toNumber(text: string): number | undefined {
  if (/^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(text)) return Number(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return text === 'NaN' ? Number.NaN : undefined;
}

export const parseNumber = (text: string): number => toNumber(text) ?? invalid(`"${text}" is not a number`);

/** Without a `fallback`, the attribute must be there. */
export function numeric(element: Element, name: string, fallback?: number): number {
  if (fallback !== undefined && optional(element, name) === undefined) return fallback;
  return parseNumber(required(element, name));
}

/** The entries of an <Array>: parted by white space, and quoted where they hold some. */
export function entriesOf({ text }: Element): string[] {
  return Array.from(
    text.matchAll(/"((?:\\"|[^"])*)"|[^\s"]+/g),
    ([whole, inner]) => inner?.replaceAll('\\"', '"') ?? whole,
  );
}

/** The entry of a table that an attribute chooses. */
export function chosen<T>(table: Record<string, T>, element: Element, name: string, fallback?: string): T {
  const key = optional(element, name) ?? fallback ?? required(element, name);
  return entryOf(table, key) ?? unsupported(`<${element.tag} ${name}="${key}">`);
}
