import { isRecord } from '../values/kinds';

/** The steps that a config uses. It is not checked yet: it may be of any shape or depth, and may hold itself. */
export function namesUsed(config: unknown): Set<string> {
  const names = new Set<string>();
  const nodes = new Set([config]);
  for (const node of nodes) {
    if (!isRecord(node)) continue;
    if (typeof node.use === 'string') names.add(node.use);
    if (isRecord(node.steps)) for (const inner of Object.values(node.steps)) nodes.add(inner);
  }
  return names;
}
