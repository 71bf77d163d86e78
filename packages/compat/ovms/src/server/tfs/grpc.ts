import type { Port } from '@inferloom/core';
import type { GrpcMethod, Servable, ServerContext } from '@inferloom/serving';
import { badRequest, findModel, infer, methodsOf } from '@inferloom/serving';
import { statesOf } from '../states';
import { inputTensorOf, toDense, toShape } from './dense';
import { byName, DTYPES, SIGNATURES_TYPE } from './protocol';
import { ModelService, PredictionService, type Target } from './serving_pb';

const STATES = { LOADING: 20, AVAILABLE: 30, END: 50 };
const CODES = { OK: 0, UNKNOWN: 2, FAILED_PRECONDITION: 9 };

const addressOf = (model: Target | undefined): [name: string, version?: string] => [
  model?.name ?? '',
  model?.version?.value.toString(),
];

const targetOf = (model: Target | undefined, { pipeline }: Servable) => ({
  name: model?.name,
  version: { value: BigInt(pipeline.version) },
});

const describe = ({ name, type, shape }: Port) => ({
  name,
  dtype: DTYPES[type].number,
  shape: toShape(shape),
});

/** TensorFlow Serving's API, over gRPC. */
export function tfsService(server: ServerContext): GrpcMethod[] {
  const define = methodsOf('tfs-grpc');
  return [
    define('predict', PredictionService.method.predict, async ({ model, inputs }, request) => {
      const { servable } = findModel(server, request, ...addressOf(model));
      servable.pipeline.queue.checkCapacity();
      const tensors = Object.entries(inputs).map(([name, dense]) => inputTensorOf(name, dense));
      const results = await infer(servable, request, tensors);
      const outputs = Object.fromEntries(results.map(([name, tensor]) => [name, toDense(tensor)]));
      return { model: targetOf(model, servable), outputs };
    }),
    define('model-metadata', PredictionService.method.getModelMetadata, ({ model, fields }, request) => {
      const { servable } = findModel(server, request, ...addressOf(model));
      if (fields.length === 0 || fields.some((field) => field !== 'signature_def'))
        throw badRequest('The only metadata is "signature_def".', 'Put that in metadata_field.');
      const signature = { inputs: byName(servable.inputs, describe), outputs: byName(servable.outputs, describe) };
      return {
        model: targetOf(model, servable),
        metadata: {
          signature_def: { typeUrl: SIGNATURES_TYPE, value: { signatures: { serving_default: signature } } },
        },
      };
    }),
    define('model-status', ModelService.method.getModelStatus, ({ model }, request) => ({
      versions: statesOf(server, request, ...addressOf(model)).map(({ version, state, fault }) => ({
        version: BigInt(version),
        state: STATES[state],
        outcome: { code: CODES[fault?.code ?? 'OK'], message: fault?.message ?? 'OK' },
      })),
    })),
  ];
}
