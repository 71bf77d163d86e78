// Geometry alone, with no imports, so that a page can use it without the code for images.
export interface Point {
  x: number;
  y: number;
}

/** Takes (x, y) to (ax + by + c, dx + ey + f). Whole coordinates are the centres of pixels. */
export type Affine = [a: number, b: number, c: number, d: number, e: number, f: number];

export const applyAffine = ([a, b, c, d, e, f]: Affine, { x, y }: Point): Point => ({
  x: a * x + b * y + c,
  y: d * x + e * y + f,
});

export function invertAffine([a, b, c, d, e, f]: Affine): Affine | undefined {
  const inverse = [e, -b, b * f - c * e, -d, a, c * d - a * f].map((value) => value / (a * e - b * d));
  return inverse.every(Number.isFinite) ? (inverse as Affine) : undefined;
}

/** The rotation, uniform scale and shift that take some points nearest to others, by least squares. */
export function fitSimilarity(from: readonly Point[], to: readonly Point[]): Affine {
  const centreOf = (points: readonly Point[]): Point => ({
    x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
    y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
  });
  const [source, target] = [centreOf(from), centreOf(to)];
  let [along, across, spread] = [0, 0, 0];
  for (const [index, point] of from.entries()) {
    const [x, y] = [point.x - source.x, point.y - source.y];
    const [u, v] = [(to[index] as Point).x - target.x, (to[index] as Point).y - target.y];
    along += x * u + y * v;
    across += x * v - y * u;
    spread += x * x + y * y;
  }
  const [cos, sin] = [along / spread, across / spread];
  return [cos, -sin, target.x - cos * source.x + sin * source.y, sin, cos, target.y - sin * source.x - cos * source.y];
}
