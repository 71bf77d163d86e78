import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, visit, type YAMLError } from 'yaml';
import { InferloomError, type Problem, reasonOf } from '../errors';
import type { ConfigDocument, KeyPath } from './types';
import { parseYaml } from './yaml';

const REWORDED: Partial<Record<YAMLError['code'], [reason: string, remedy: string]>> = {
  MULTIPLE_DOCS: ['A second YAML document starts here.', 'Keep one config a file.'],
  RESOURCE_EXHAUSTION: ['It is nested too deeply.', 'Check the brackets.'],
  DUPLICATE_KEY: ['This key is here twice.', 'Rename or remove one.'],
  NON_STRING_KEY: ['A key here is not plain text.', 'Check the brackets, or put the value in quotes.'],
  TAG_RESOLVE_FAILED: ['YAML reads "!" as a tag, and this one is unknown.', 'Remove it; a negation is { not: … }.'],
};

/** Reads YAML, and so JSON too, keeping the line of every key. */
export function parseConfig(text: string, file: string): ConfigDocument {
  const lines = new LineCounter();
  const document = parseYaml(text, {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
    stringKeys: true,
  });
  const positionAt = (offset: number): { line: number; column: number } => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const refuse = (thrown: unknown, offset: number): InferloomError => {
    const [reason, remedy] = REWORDED[(thrown as YAMLError).code] ?? [
      reasonOf(thrown),
      'Correct the YAML or JSON here.',
    ];
    const where = { file, ...positionAt(offset) };
    const problem: Problem = { reason, remedy, where };
    return new InferloomError('invalid-config', { ...problem, problems: [problem] });
  };

  // One syntax error causes many more, so only the first is worth showing.
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  const comment = error && /^[ \t]*(\/\/|\/\*|```)/m.exec(text);
  if (comment) throw refuse(`A line cannot start with "${comment[1]}": a comment starts with "#"`, comment.index);
  const space = findNoBreakSpace(document, text, error);
  if (space >= 0)
    throw refuse('There is a no-break space here, as in text copied from a web page, where a space must be', space);
  if (error) throw refuse(error, error.pos[0]);
  try {
    return { value: document.toJS(), file, positionOf: (path) => positionAt(offsetOf(document.contents, path)) };
  } catch (thrown) {
    throw refuse(thrown, 0);
  }
}

/** YAML reads a no-break space as a letter, so an indent becomes part of a key, and `key: value` one word. */
function findNoBreakSpace(document: Document, text: string, error: YAMLError | undefined): number {
  let found = -1;
  if (!text.includes('\u00a0') || error?.code === 'RESOURCE_EXHAUSTION') return found;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type !== 'PLAIN' || !range) return undefined;
      const at = text.slice(range[0], range[1]).search(/(?<=^-?|:|\n)\u00a0|\u00a0$/);
      if (at < 0) return undefined;
      found = range[0] + at;
      return visit.BREAK;
    },
  });
  return found < 0 && error ? text.search(/^ *\u00a0|["']:\u00a0/m) : found;
}

/** Where the deepest key of the path that the file has begins. */
function offsetOf(root: unknown, path: KeyPath): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}
