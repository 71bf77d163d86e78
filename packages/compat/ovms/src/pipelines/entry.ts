import type { NodeConfig } from '@inferloom/core';
import { fixed, type Spec } from '../spec';
import type { InputMetadata, TensorMetadata } from '../types';
import type { Flow, Value } from './flow';

export function metadataOf(name: string, { type = 'float32', shape, layout = '...' }: Spec): TensorMetadata {
  return { name, type, ...(shape && { shape: shape.map((length) => fixed(length) ?? -1) }), layout };
}

/** One of the request's tensors. Its spec narrows with each node that reads it, and `finish` then writes it down. */
export function openInput(
  name: string,
  key: string,
  flow: Flow,
): { value: Value; finish(isSplit: boolean): InputMetadata } {
  const node: NodeConfig = { use: 'ovms.input' };
  const step = flow.add([], `read_${name}`, node);
  const value: Value = { name, level: [], spec: {}, reference: () => `${step}.tensor` };

  function finish(isSplit: boolean): InputMetadata {
    const { spec } = value;
    // Even with its channels first, so that a picture gets the error that names the setting.
    const mayBePicture = (spec.shape?.length ?? (isSplit ? 5 : 4)) === (isSplit ? 5 : 4) && spec.type !== 'string';
    const pictures = mayBePicture && { image: flow.name(`${key}_image`), images: flow.name(`${key}_images`) };
    const kinds = pictures
      ? { [`${key}?`]: 'tensor', [`${pictures.image}?`]: 'image', [`${pictures.images}?`]: 'image[]' }
      : { [key]: 'tensor' };
    Object.assign(flow.config.inputs, kinds);
    const known = Object.entries({ name, ...spec, split: isSplit || undefined });
    node.with = Object.fromEntries(known.filter(([, setting]) => setting !== undefined));
    node.in = { tensor: key, ...pictures };
    return { ...metadataOf(name, spec), keys: { tensor: key, ...pictures } };
  }
  return { value, finish };
}
