import { useEffect, useRef, useState } from 'react';

const isPlain = (value: unknown): value is Record<string, unknown> =>
  Array.isArray(value) || (value != null && Object.getPrototypeOf(value) === Object.prototype);

/** Functions all count as alike, since a component makes them anew on every render. Bytes go by identity. */
function isAlike(a: unknown, b: unknown): boolean {
  if (Object.is(a, b) || (typeof a === 'function' && typeof b === 'function')) return true;
  if (a instanceof URL && b instanceof URL) return a.href === b.href;
  if (!isPlain(a) || !isPlain(b)) return false;
  return Object.keys({ ...a, ...b }).every((key) => isAlike(a[key], b[key]));
}

/** Keeps one object for as long as what is written inline has the same content. */
export function useStable<T>(value: T): T {
  const [stable, setStable] = useState({ value });
  if (isAlike(stable.value, value)) return stable.value;
  setStable({ value });
  return value;
}

/** For callbacks, so that an effect need not start again when one changes. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  useEffect(() => {
    latest.current = value;
  });
  return latest;
}
