export interface Outbox<Item> {
  add(item: Item): void;
  /** Sends what is waiting, now. */
  flush(): void;
}

/**
 * Gathers what is bound for a worker or its server, since a message costs more than a small request does. `schedule` says
 * when they go. If they cannot be cloned together, each goes by itself, and `onRefused` hears of those at fault.
 */
export function createOutbox<Item>(
  schedule: (flush: () => void) => void,
  send: (items: Item[]) => void,
  onRefused: (item: Item, thrown: unknown) => void,
): Outbox<Item> {
  const waiting: Item[] = [];
  function sendOrSplit(items: Item[]): void {
    try {
      send(items);
    } catch (thrown) {
      if (items.length === 1) onRefused(items[0] as Item, thrown);
      else for (const item of items) sendOrSplit([item]);
    }
  }
  function flush(): void {
    if (waiting.length > 0) sendOrSplit(waiting.splice(0));
  }
  return {
    add(item) {
      if (waiting.push(item) === 1) schedule(flush);
    },
    flush,
  };
}
