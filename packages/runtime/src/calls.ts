// The one form of a call to a worker. An interface of `Calls` lists some by name, each with one argument at most.

export type ArgumentsOf<Call> = Call extends (...given: infer Arguments) => unknown ? Arguments : never;
export type ResultOf<Call> = Call extends (...given: never) => infer Result ? Result : never;

export interface PendingCall<Result> {
  /** After `cancel`, it settles when the worker has stopped the work. */
  reply: Promise<Result>;
  cancel(): void;
}

export interface Caller<Calls> {
  call<Name extends keyof Calls>(name: Name, ...given: ArgumentsOf<Calls[Name]>): PendingCall<ResultOf<Calls[Name]>>;
  /** `false` once the worker has died. */
  readonly isOpen: boolean;
  readonly endedWith: unknown;
}
