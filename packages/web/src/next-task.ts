const waiting: (() => void)[] = [];
let channel: MessageChannel | undefined;

/** Resolves in a later task. Timers are clamped to 4 ms, and throttled in hidden tabs; a message is neither. */
export function nextTask(): Promise<void> {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  channel.port2.postMessage(undefined);
  return new Promise((resolve) => void waiting.push(resolve));
}
