import type { NodeConfig } from '@inferloom/core';
import { fixed, type Spec } from '../spec';
import type { InputMetadata, TensorMetadata } from '../types';
import type { ConfigBuilder, Value } from './builder';

export function metadataOf(name: string, { type = 'float32', shape, layout = '...' }: Spec): TensorMetadata {
  return { name, type, ...(shape && { shape: shape.map((length) => fixed(length) ?? -1) }), layout };
}

/** One of the request's tensors. Each node that reads it narrows its spec, and `finish` writes that to the config. */
export function openInput(
  name: string,
  key: string,
  builder: ConfigBuilder,
): { value: Value; finish(isSplit: boolean): InputMetadata } {
  const node: NodeConfig = { use: 'ovms.input' };
  const step = builder.add([], `read_${name}`, node);
  const value: Value = { name, level: [], spec: {}, reference: () => `${step}.tensor` };

  function finish(isSplit: boolean): InputMetadata {
    const { spec } = value;
    // This includes channels-first inputs, so that an image gets the error that names the setting.
    const mayBeImage = (spec.shape?.length ?? (isSplit ? 5 : 4)) === (isSplit ? 5 : 4) && spec.type !== 'string';
    const pictures = mayBeImage && { image: builder.name(`${key}_image`), images: builder.name(`${key}_images`) };
    const kinds = pictures
      ? { [`${key}?`]: 'tensor', [`${pictures.image}?`]: 'image', [`${pictures.images}?`]: 'image[]' }
      : { [key]: 'tensor' };
    Object.assign(builder.config.inputs, kinds);
    const known = Object.entries({ name, ...spec, split: isSplit || undefined });
    node.with = Object.fromEntries(known.filter(([, setting]) => setting !== undefined));
    node.in = { tensor: key, ...pictures };
    return { ...metadataOf(name, spec), keys: { tensor: key, ...pictures } };
  }
  return { value, finish };
}
