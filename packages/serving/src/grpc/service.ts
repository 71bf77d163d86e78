import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import type { RequestContext, RequestInfo } from '../request-context';

/** A unary method. A `check` is a health check: it needs no token, reads no message and is not recorded. */
export type GrpcMethod = { method: DescMethodUnary } & (
  | { check(): object }
  | { label: RequestInfo; handle(message: never, request: RequestContext): object | Promise<object> }
);

/** Makes the methods of one protocol. Each checks the token, enforces the timeout, and records the outcome. */
export function methodsOf(protocol: string) {
  return <In extends DescMessage, Out extends DescMessage, Reply = MessageInitShape<Out>>(
    label: string,
    method: DescMethodUnary<In, Out>,
    handle: (message: MessageShape<In>, request: RequestContext) => NoInfer<Reply> | Promise<NoInfer<Reply>>,
  ): GrpcMethod => ({ method, label: { protocol, method: label }, handle: handle as never });
}
