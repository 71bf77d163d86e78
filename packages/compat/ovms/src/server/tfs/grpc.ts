import { failure, type TensorSpec } from '@inferloom/core';
import { type GrpcService, methodsOf } from '@inferloom/serving/grpc/service';
import { infer } from '@inferloom/serving/tensors/infer';
import { findServable, type Servable, statesOf } from '@inferloom/serving/tensors/servable';
import { offerOf, toDense, toShape } from './dense';
import { byName, DTYPES, SIGNATURES_TYPE } from './protocol';
import { ModelService, PredictionService, type Target } from './serving_pb';

const STATES = { LOADING: 20, AVAILABLE: 30, END: 50 };
const CODES = { OK: 0, UNKNOWN: 2, FAILED_PRECONDITION: 9 };

const addressOf = (model: Target | undefined): [name: string, version?: string] => [
  model?.name ?? '',
  model?.version?.value.toString(),
];

const targetOf = (model: Target | undefined, { served }: Servable) => ({
  name: model?.name,
  version: { value: BigInt(served.version) },
});

const describe = ({ name, type, shape }: TensorSpec & { name: string }) => ({
  name,
  dtype: DTYPES[type].number,
  shape: toShape(shape),
});

/** TensorFlow Serving's API, over gRPC. */
export const tfsService: GrpcService = (desk) => {
  const guarded = methodsOf('tfs-grpc');
  return [
    guarded('predict', PredictionService.method.predict, async ({ model, inputs }, exchange) => {
      const { servable } = findServable(desk, exchange, ...addressOf(model));
      servable.served.pool.checkRoom();
      const offers = Object.entries(inputs).map(([name, dense]) => offerOf(name, dense));
      const tensors = await infer(servable, exchange, desk.limits, offers);
      const outputs = Object.fromEntries(tensors.map(([name, tensor]) => [name, toDense(tensor)]));
      return { model: targetOf(model, servable), outputs };
    }),
    guarded('model-metadata', PredictionService.method.getModelMetadata, ({ model, fields }, exchange) => {
      const { servable } = findServable(desk, exchange, ...addressOf(model));
      if (fields.length === 0 || fields.some((field) => field !== 'signature_def'))
        throw failure('invalid-input', 'The only metadata is "signature_def".', 'Put that in metadata_field.');
      const signature = { inputs: byName(servable.inputs, describe), outputs: byName(servable.outputs, describe) };
      return {
        model: targetOf(model, servable),
        metadata: {
          signature_def: { typeUrl: SIGNATURES_TYPE, value: { signatures: { serving_default: signature } } },
        },
      };
    }),
    guarded('model-status', ModelService.method.getModelStatus, ({ model }, exchange) => ({
      versions: statesOf(desk, exchange, ...addressOf(model)).map(({ version, state, fault }) => ({
        version: BigInt(version),
        state: STATES[state],
        outcome: { code: CODES[fault?.code ?? 'OK'], message: fault?.message ?? 'OK' },
      })),
    })),
  ];
};
