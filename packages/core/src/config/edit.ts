import type { KeyPath } from './types';

type Container = Record<string | number, unknown>;

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (value != null && Object.hasOwn(value, key) ? (value as Container)[key] : undefined),
    root,
  );
}

/** A copy with another value at the path; `undefined` removes the key. The original is the caller's, and stays. */
export function withValueAt(root: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  const member = withValueAt(valueAt(root, [key]), rest, value);
  if (Array.isArray(root)) return root.with(Number(key), member);
  const { [key]: _, ...others } = (root ?? {}) as Container;
  return member === undefined ? others : { ...(root as Container), [key]: member };
}

export function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.every((key, index) => index < path.length && String(key) === String(path[index]));
}
