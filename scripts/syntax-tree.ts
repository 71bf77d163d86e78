import type { Rolldown } from 'tsdown';

/** Rolldown does not export the union of its parser's nodes, but that is the type of a statement's parent. */
export type Node = NonNullable<ReturnType<Rolldown.PluginContext['parse']>['body'][number]['parent']>;

/** Replaces the code from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Every node of a syntax tree, parents first. */
export function nodesOf(tree: unknown, found: Node[] = []): Node[] {
  if (typeof tree !== 'object' || tree === null) return found;
  if ('type' in tree) found.push(tree as Node);
  for (const child of Object.values(tree)) nodesOf(child, found);
  return found;
}

/** The value of a string literal, or of a template with no placeholders. */
export function stringOf(node: Node | undefined): string | undefined {
  if (node?.type === 'Literal' && typeof node.value === 'string') return node.value;
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0)
    return node.quasis[0]?.value.cooked ?? undefined;
  return undefined;
}

/** The edits must not overlap. */
export function applyEdits(code: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((edited, { start, end, text }) => edited.slice(0, start) + text + edited.slice(end), code);
}
