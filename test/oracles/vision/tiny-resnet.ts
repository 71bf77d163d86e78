// Checkpoints of a few kilobytes, with the weights that record-resnets.py gave transformers and timm.
import recorded from './recorded/resnets.json' with { type: 'json' };

export const { variants } = recorded;

export function pattern(name, shape) {
  const first = Buffer.from(name).reduce((sum, byte) => sum + byte, 0);
  const length = shape.reduce((a, b) => a * b);
  return Float32Array.from({ length }, (_, i) => {
    const value = (((first + i) ** 2 * 31 + (first + i) * 17) % 101) / 50 - 1;
    if (shape.length > 1) return value * Math.sqrt((3 * shape[0]) / length);
    return /(running_var|weight)$/.test(name) ? 1 + value / 4 : value / 4;
  });
}

export function safetensors(header, data: Uint8Array = new Uint8Array()) {
  const json = Buffer.from(JSON.stringify(header));
  return new Uint8Array(Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer), json, data]));
}

/** The shape of each tensor, from that of each layer's weight. */
export function shapesOf({ layers }) {
  const rest = { 1: ['bias', 'running_mean', 'running_var'], 2: ['bias'], 4: [] };
  return Object.fromEntries(
    Object.entries<number[]>(layers).flatMap(([layer, shape]) => [
      [`${layer}.weight`, shape],
      ...rest[shape.length].map((part) => [`${layer}.${part}`, [shape[0]]]),
    ]),
  );
}

export function checkpointOf(shapes) {
  const [header, parts] = [{}, []];
  let end = 0;
  for (const [name, shape] of Object.entries(shapes)) {
    const bytes = new Uint8Array(pattern(name, shape).buffer);
    header[name] = { dtype: 'F32', shape, data_offsets: [end, end + bytes.length] };
    parts.push(bytes);
    end += bytes.length;
  }
  return safetensors(header, Buffer.concat(parts));
}

export const TIMM_SETTINGS = {
  input_size: [3, 224, 224],
  interpolation: 'bicubic',
  crop_pct: 0.95,
  mean: [0.5, 0.5, 0.5],
  std: [0.25, 0.25, 0.25],
};

export const configsOf = ({ config }) => ({
  'config.json': config.architecture ? { pretrained_cfg: TIMM_SETTINGS, ...config } : config,
  'preprocessor_config.json': { size: 224 },
});
