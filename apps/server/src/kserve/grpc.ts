import type { ElementType } from '@inferloom/core';
import { type GrpcMethod, methodsOf } from '@inferloom/serving/grpc/service';
import type { ServerContext } from '@inferloom/serving/server-context';
import { badRequest } from '@inferloom/serving/status';
import { findModel, isModelReady } from '@inferloom/serving/tensors/find';
import { infer } from '@inferloom/serving/tensors/infer';
import { datatypeOf, fromElements, fromRaw, type InputTensor, toRaw } from '@inferloom/serving/tensors/raw';
import { Answer_Status, Health } from './health_pb';
import { type Contents, GRPCInferenceService, type InferRequest } from './inference_pb';
import { modelMetadata, rejectExtensions, serverMetadata, typeOf } from './protocol';

type List = Exclude<keyof Contents, `$${string}`>;

/** FP16 has none, and is raw only. */
const LIST_OF: Partial<Record<ElementType, List>> = {
  bool: 'bools',
  int8: 'ints',
  int16: 'ints',
  int32: 'ints',
  int64: 'int64s',
  uint8: 'uints',
  uint16: 'uints',
  uint32: 'uints',
  uint64: 'uint64s',
  float32: 'floats',
  float64: 'doubles',
  string: 'strings',
};

const isFilled = (contents: Contents | undefined): boolean =>
  contents !== undefined && Object.values(LIST_OF).some((list) => contents[list].length > 0);

function tensorsOf({ inputs, rawInputContents: raws }: InferRequest): InputTensor[] {
  if (raws.length > 0 && inputs.some(({ contents }) => isFilled(contents)))
    throw badRequest('The request has both contents and raw_input_contents.', 'Use one for all inputs.');
  if (raws.length > 0 && raws.length !== inputs.length) {
    const reason = `There are ${inputs.length} inputs, but ${raws.length} raw_input_contents.`;
    throw badRequest(reason, 'Give one for each input, in the same order.');
  }
  return inputs.map(({ name, datatype, shape: sides, parameters, contents }, index) => {
    rejectExtensions(parameters);
    const [type, shape, raw] = [typeOf(datatype), sides.map(Number), raws[index]];
    const list = LIST_OF[type];
    const read: InputTensor['read'] = () => {
      if (raw) return fromRaw(type, shape, raw);
      if (!list && isFilled(contents))
        throw badRequest(`${datatype} cannot be in contents.`, 'Use raw_input_contents.');
      return fromElements(type, shape, (list && contents?.[list]) ?? []);
    };
    return { name, type, shape, read };
  });
}

const withBigints = <Port extends { shape: number[] }>(port: Port) => ({ ...port, shape: port.shape.map(BigInt) });

/** KServe's Open Inference Protocol over gRPC, and gRPC's own health check. */
export function kserveService(server: ServerContext): GrpcMethod[] {
  const { method } = GRPCInferenceService;
  const define = methodsOf('kserve-grpc');
  return [
    {
      method: Health.method.check,
      check: () => ({ status: Answer_Status[server.isReady ? 'SERVING' : 'NOT_SERVING'] }),
    },
    { method: method.serverLive, check: () => ({ yes: true }) },
    { method: method.serverReady, check: () => ({ yes: server.isReady }) },
    define('server-metadata', method.serverMetadata, () => serverMetadata(server)),
    define('model-ready', method.modelReady, ({ name, version }, request) => ({
      yes: isModelReady(server, request, name, version),
    })),
    define('model-metadata', method.modelMetadata, ({ name, version }, request) => {
      const metadata = modelMetadata(name, findModel(server, request, name, version));
      return { ...metadata, inputs: metadata.inputs.map(withBigints), outputs: metadata.outputs.map(withBigints) };
    }),
    define('infer', method.modelInfer, async (message, request) => {
      const { modelName, modelVersion, id, outputs } = message;
      const { servable } = findModel(server, request, modelName, modelVersion);
      servable.pipeline.queue.checkCapacity();
      for (const { parameters } of outputs) rejectExtensions(parameters);
      const asked = outputs.map(({ name }) => name);
      const tensors = await infer(servable, request, tensorsOf(message), asked);
      return {
        modelName,
        modelVersion: String(servable.pipeline.version),
        id,
        outputs: tensors.map(([name, { type, shape }]) => withBigints({ name, datatype: datatypeOf(type), shape })),
        rawOutputContents: tensors.map(([, tensor]) => toRaw(tensor)),
      };
    }),
  ];
}
