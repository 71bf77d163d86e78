import { type ElementType, failure } from '@inferloom/core';
import { type GrpcService, methodsOf, openMethod } from '@inferloom/serving/grpc/service';
import { infer, type Offer } from '@inferloom/serving/tensors/infer';
import { fromElements, fromRaw, toRaw } from '@inferloom/serving/tensors/raw';
import { findServable, isAvailable } from '@inferloom/serving/tensors/servable';
import { type Contents, GRPCInferenceService, type InferRequest } from './inference_pb';
import { DATATYPES, modelMetadata, refuseExtensions, serverMetadata, typeOf } from './protocol';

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

function offersOf({ inputs, rawInputContents: raws }: InferRequest): Offer[] {
  if (raws.length > 0 && inputs.some(({ contents }) => isFilled(contents)))
    throw failure('invalid-input', 'The request has both contents and raw_input_contents.', 'Use one for all inputs.');
  if (raws.length > 0 && raws.length !== inputs.length) {
    const reason = `There are ${inputs.length} inputs, but ${raws.length} raw_input_contents.`;
    throw failure('invalid-input', reason, 'Give one for each input, in the same order.');
  }
  return inputs.map(({ name, datatype, shape: sides, parameters, contents }, index) => {
    refuseExtensions(parameters);
    const [type, shape, raw] = [typeOf(datatype), sides.map(Number), raws[index]];
    const list = LIST_OF[type];
    const read: Offer['read'] = () => {
      if (raw) return fromRaw(type, shape, raw);
      if (!list && isFilled(contents))
        throw failure('invalid-input', `${datatype} cannot be in contents.`, 'Use raw_input_contents.');
      return fromElements(type, shape, (list && contents?.[list]) ?? []);
    };
    return { name, type, shape, read };
  });
}

const withBigints = <Port extends { shape: number[] }>(port: Port) => ({ ...port, shape: port.shape.map(BigInt) });

/** KServe's Open Inference Protocol, over gRPC. */
export const kserveService: GrpcService = (desk) => {
  const { method } = GRPCInferenceService;
  const guarded = methodsOf('kserve-grpc');
  return [
    openMethod(method.serverLive, () => ({ yes: true })),
    openMethod(method.serverReady, () => ({ yes: desk.isReady })),
    guarded('server-metadata', method.serverMetadata, () => serverMetadata(desk)),
    guarded('model-ready', method.modelReady, ({ name, version }, exchange) => ({
      yes: isAvailable(desk, exchange, name, version),
    })),
    guarded('model-metadata', method.modelMetadata, ({ name, version }, exchange) => {
      const metadata = modelMetadata(name, findServable(desk, exchange, name, version));
      return { ...metadata, inputs: metadata.inputs.map(withBigints), outputs: metadata.outputs.map(withBigints) };
    }),
    guarded('infer', method.modelInfer, async (request, exchange) => {
      const { modelName, modelVersion, id, outputs } = request;
      const { servable } = findServable(desk, exchange, modelName, modelVersion);
      servable.served.pool.checkRoom();
      for (const { parameters } of outputs) refuseExtensions(parameters);
      const asked = outputs.map(({ name }) => name);
      const tensors = await infer(servable, exchange, desk.limits, offersOf(request), asked);
      return {
        modelName,
        modelVersion: String(servable.served.version),
        id,
        outputs: tensors.map(([name, { type, shape }]) => withBigints({ name, datatype: DATATYPES[type], shape })),
        rawOutputContents: tensors.map(([, tensor]) => toRaw(tensor)),
      };
    }),
  ];
};
