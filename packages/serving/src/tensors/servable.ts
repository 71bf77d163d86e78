import type { Fields, Tensor, Tensors } from '@inferloom/core';
import type { HostedModel } from '@inferloom/runtime/hosting/protocol';
import type { ServedPipeline } from '../pipeline';
import type { Outputs, RequestContext } from '../request-context';
import { type Input, inputFor, inputsOf } from './inputs';
import { type Output, outputsOf } from './outputs';
import type { InputTensor } from './raw';

/** A pipeline or one of its models, as tensors in and tensors out. */
export interface Servable {
  pipeline: ServedPipeline;
  platform: string;
  inputs: Input[];
  outputs: Output[];
  /** Rejects a request by its tensors' names, types and shapes, before the usual checks. */
  check?(tensors: InputTensor[]): void;
  run(request: RequestContext, inputs: Record<string, unknown>, wanted: Output[]): Promise<Outputs>;
}

export interface FoundModel {
  servable: Servable;
  /** Every version that is served, lowest first. */
  versions: ServedPipeline[];
}

export function fromPipeline(pipeline: ServedPipeline, outputs: Fields): Servable {
  const { inputs, tensors, backend } = pipeline.description;
  return {
    pipeline,
    platform: `inferloom_${backend.name}`,
    inputs: inputsOf(inputs, tensors.inputs),
    outputs: outputsOf(outputs, tensors.outputs),
    run: (request, given) => request.run(given),
  };
}

export function fromModel(pipeline: ServedPipeline, { name: model, inputs, outputs }: HostedModel): Servable {
  const { backend } = pipeline.description;
  return {
    pipeline,
    platform: `inferloom_${(backend.models[model] ?? backend).name}`,
    inputs: inputs.map((port) => ({ ...port, ...inputFor(port.name, port, { key: port.name, kind: 'tensor' }) })),
    outputs: outputs.map((port) => ({ ...port, take: (results) => results[port.name] as Tensor })),
    run(request, given, wanted) {
      const call = { model, inputs: given as Tensors, outputs: wanted.map(({ name }) => name) };
      return request.call((worker) => worker.call('runModel', call));
    },
  };
}
