import type { Desk } from '../server-context';
import type { Protocol } from '../http/route';

/** KServe and TensorFlow Serving both refuse with `{ error: text }`. */
export function tensorProtocol(desk: Desk, name: string): Protocol {
  return {
    name,
    describe: (error) => ({ error: desk.dialect.messageOf?.(error) ?? error.message }),
    statusOf: (error) => desk.dialect.statusOf?.(error),
  };
}
