import type { Rolldown } from 'tsdown';
import { applyEdits, type Edit, type Node, nodesOf, stringOf } from './syntax-tree.ts';

const IGNORE = '/* @vite-ignore */ /* webpackIgnore: true */ ';

function editsFor(node: Node): Edit[] {
  // An import of a computed address is left for the browser.
  if (node.type === 'ImportExpression' && stringOf(node.source) === undefined)
    return [{ start: node.source.start, end: node.source.start, text: IGNORE }];
  // Bundlers follow `new URL("…", import.meta.url)` and `{ type: "module" }` only with plain strings.
  if (node.type !== 'NewExpression' || node.callee.type !== 'Identifier') return [];
  if (node.callee.name === 'URL') return node.arguments.flatMap(quoted);
  if (node.callee.name !== 'Worker' || node.arguments[1]?.type !== 'ObjectExpression') return [];
  return node.arguments[1].properties.flatMap((property) =>
    property.type === 'Property' ? quoted(property.value) : [],
  );
}

function quoted(node: Node): Edit[] {
  const value = stringOf(node);
  return value === undefined ? [] : [{ start: node.start, end: node.end, text: JSON.stringify(value) }];
}

/** Restores the forms that an app's bundler looks for, after the minifier has dropped comments and used backticks. */
export const bundlerHints: Rolldown.Plugin = {
  name: 'bundler-hints',
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type === 'chunk')
        chunk.code = applyEdits(chunk.code, nodesOf(this.parse(chunk.code)).flatMap(editsFor));
    }
  },
};
