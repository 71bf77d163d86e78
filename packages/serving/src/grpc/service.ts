// What a protocol gives `listenGrpc`.
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import type { Desk } from '../server-context';
import type { Exchange } from '../request-context';
import { Answer_Status, Health } from '@inferloom/server/kserve/health_pb';

/** Needs no token and is not recorded, as befits a health check. */
interface OpenMethod {
  method: DescMethodUnary;
  answer(): object;
}

interface GuardedMethod {
  method: DescMethodUnary;
  /** For logs and metrics. */
  label: { protocol: string; method: string };
  handle(request: never, exchange: Exchange): object | Promise<object>;
}

export type GrpcMethod = OpenMethod | GuardedMethod;
export type GrpcService = (desk: Desk) => GrpcMethod[];

export function openMethod<Out extends DescMessage>(
  method: DescMethodUnary<DescMessage, Out>,
  answer: () => MessageInitShape<Out>,
): GrpcMethod {
  return { method, answer };
}

/** Makes the methods of one protocol. Each checks the token, keeps the deadline, and records what came of the call. */
export function methodsOf(protocol: string) {
  return <In extends DescMessage, Out extends DescMessage>(
    label: string,
    method: DescMethodUnary<In, Out>,
    handle: (request: MessageShape<In>, exchange: Exchange) => MessageInitShape<Out> | Promise<MessageInitShape<Out>>,
  ): GrpcMethod => ({ method, label: { protocol, method: label }, handle });
}

export const healthService: GrpcService = (desk) => [
  openMethod(Health.method.check, () => ({ status: desk.isReady ? Answer_Status.SERVING : Answer_Status.NOT_SERVING })),
];
