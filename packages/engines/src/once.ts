/** Starts each engine one time, however many models ask for it. */
export function startOnce<T>(): (key: string, start: () => Promise<T>) => Promise<T> {
  const started = new Map<string, Promise<T>>();
  return (key, start) => {
    const result = started.get(key) ?? start();
    started.set(key, result);
    return result;
  };
}
