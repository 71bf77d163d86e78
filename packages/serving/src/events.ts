import type { ErrorCode, Timings } from '@inferloom/core';

/** One answered request. It holds nothing from the request's body, and no token. */
export interface RequestRecord {
  id: string;
  /** `http`, `offload`, `kserve-rest`, `kserve-grpc`, or the name of a pack's protocol. */
  protocol: string;
  /** What was asked for, such as `run`. */
  method: string;
  pipeline?: string;
  version?: number;
  /** Over gRPC, the HTTP status that the same outcome has. */
  status: number;
  code?: ErrorCode;
  /** Why, when the fault is the server's. */
  reason?: string;
  ms: number;
  /** How long it waited for a worker. */
  queueMs?: number;
  bodyBytes: number;
  timings?: Omit<Timings, 'totalMs'>;
}

export interface ServerEvent {
  /** A `notice`, such as of a GPU whose provider is not installed, comes once, with the first pipeline that has it. */
  event: 'notice' | 'worker-died' | 'worker-not-started';
  pipeline: string;
  message: string;
}

export interface Log {
  write(level: 'info' | 'warn' | 'error', event: string, fields?: object): void;
  request(record: RequestRecord): void;
}

export interface Observers {
  /** Called for each request but the health checks, once it is answered. */
  onRequest?(record: RequestRecord): void;
  onEvent?(event: ServerEvent): void;
}
