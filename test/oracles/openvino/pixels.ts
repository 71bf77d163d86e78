import sharp from 'sharp';

/** Photos as one [N,3,H,W] of BGR from 0 to 255. */
export async function planesOf(paths, width, height = width) {
  const area = width * height;
  const data = new Float32Array(paths.length * 3 * area);
  for (const [image, path] of paths.entries()) {
    const rgb = await sharp(path).resize(width, height, { fit: 'fill' }).removeAlpha().raw().toBuffer();
    for (const [i, byte] of rgb.entries()) data[(image * 3 + 2 - (i % 3)) * area + Math.floor(i / 3)] = byte;
  }
  return { type: 'float32', shape: [paths.length, 3, height, width], data };
}

/** The rows of a DetectionOutput, up to the one that starts with -1. */
export function rowsOf({ data }) {
  const rows = Array.from({ length: data.length / 7 }, (_, row) => [...data.subarray(row * 7, row * 7 + 7)]);
  const end = rows.findIndex(([image]) => image === -1);
  return end < 0 ? rows : rows.slice(0, end);
}
