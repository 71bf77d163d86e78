export type Vector = [x: number, y: number, z: number];
/** By columns. */
export type Rotation = [Vector, Vector, Vector];

export interface Similarity {
  rotation: Rotation;
  scale: number;
  shift: Vector;
}

const perAxis = <T>(make: (axis: 0 | 1 | 2) => T): [T, T, T] => [make(0), make(1), make(2)];
const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([a, b, c]: Vector, [x, y, z]: Vector): Vector => [b * z - c * y, c * x - a * z, a * y - b * x];

/** With each step scaled, the iteration has converged after about six. */
const ITERATIONS = 10;

/** The nearest rotation to a matrix, by Newton's iteration for the polar decomposition. NaN for one that mirrors or flattens. */
function nearestRotation(matrix: Rotation): Rotation {
  let columns = matrix;
  for (let i = 0; i < ITERATIONS; i++) {
    const [a, b, c] = columns;
    const cofactors: Rotation = [cross(b, c), cross(c, a), cross(a, b)];
    const size = dot(a, cofactors[0]) ** (1 / 3);
    columns = perAxis((column) =>
      perAxis((row) => (columns[column][row] + cofactors[column][row] / size) / (2 * size)),
    );
  }
  return columns;
}

/** The rotation, uniform scale and shift that take some points in space nearest to others, by weighted least squares. */
export function fitSimilarity3d(from: Vector[], to: Vector[], weights: number[]): Similarity {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const meanOf = (term: (source: Vector, target: Vector) => number): number =>
    weights.reduce((sum, weight, i) => sum + weight * term(from[i] as Vector, to[i] as Vector), 0) / total;
  const [start, end] = [perAxis((axis) => meanOf((p) => p[axis])), perAxis((axis) => meanOf((_, q) => q[axis]))];
  const covariance = perAxis((column) => perAxis((row) => meanOf((p, q) => (p[column] - start[column]) * q[row])));
  const rotation = nearestRotation(covariance);
  const [x, y, z] = perAxis((column) => dot(rotation[column], covariance[column]));
  const scale = (x + y + z) / (meanOf((p) => dot(p, p)) - dot(start, start));
  const turned = (row: 0 | 1 | 2): number =>
    dot(
      perAxis((column) => rotation[column][row]),
      start,
    );
  return { rotation, scale, shift: perAxis((row) => end[row] - scale * turned(row)) };
}
