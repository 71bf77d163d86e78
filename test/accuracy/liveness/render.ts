// A pinhole camera that films a photo on a surface. Lengths are in face widths, x right, y down and z away.
import sharp from 'sharp';

export const SIDE = 256;
/** The photo reaches this far from the nose, and is drawn as so many cells across. */
const [REACH, CELLS] = [1.1, 44];
const RADIANS = Math.PI / 180;

/** A photo, and where its points are when the nose is at the origin and the eyes are level. */
export async function photoOf(file, { mesh }) {
  const { data, info } = await sharp(file).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const [nose, right, left] = [mesh[4], mesh[234], mesh[454]];
  const width = Math.hypot(left.x - right.x, left.y - right.y, left.z - right.z);
  const roll = Math.atan2(mesh[263].y - mesh[33].y, mesh[263].x - mesh[33].x);
  const toPixels = (u, v) => {
    const [x, y] = turned(u * width, v * width, roll);
    return [nose.x + x, nose.y + y];
  };
  const points = mesh.map(({ x, y, z }) =>
    [...turned(x - nose.x, y - nose.y, -roll), z - nose.z].map((each) => each / width),
  );
  return { data, width: info.width, height: info.height, toPixels, points };
}

function turned(a, b, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [cos * a - sin * b, sin * a + cos * b];
}

/** Paper bends about one line without stretching. `slant` is that line's angle from the upright, in degrees. */
const bentAbout = (slant, section) => (u, v) => {
  const [across, along] = turned(u, v, -slant * RADIANS);
  const [reach, z] = section(across);
  return [...turned(reach, along, slant * RADIANS), z];
};

export const flat = () => (u, v) => [u, v, 0];

/** With a negative radius, the edges come towards the camera. */
export const cylinder = (radius, slant = 0) =>
  bentAbout(slant, (s) => [radius * Math.sin(s / radius), radius * (1 - Math.cos(s / radius))]);

/** Creased at `offset` from the tip of the nose, with each half swept back by so many degrees. */
export const fold = (degrees, slant = 0, offset = 0) =>
  bentAbout(slant, (s) => [s * Math.cos(degrees * RADIANS), Math.abs(s - offset) * Math.sin(degrees * RADIANS)]);

/** The photo on the relief of its own mesh, which no paper can take. It stands in for a head, and is also a mask. */
export function relief({ points }) {
  const known = new Map();
  const depthAt = (u, v) => {
    const weights = points.map(([x, y]) => 1 / ((x - u) ** 2 + (y - v) ** 2 + 4e-4) ** 3);
    return weights.reduce((sum, weight, at) => sum + weight * points[at][2], 0) / weights.reduce((a, b) => a + b);
  };
  return (u, v) => {
    const key = `${u} ${v}`;
    if (!known.has(key)) known.set(key, [u, v, depthAt(u, v)]);
    return known.get(key);
  };
}

/**
 * One frame. Angles are in degrees, and a positive yaw takes the nose to the frame's right. `size` is the face's width
 * in pixels, `distance` sets the perspective, and `noise` gives a number from 0 to 1 for each pixel.
 */
export function film(
  photo,
  surface,
  { yaw = 0, pitch = 0, roll = 0, x = 0, y = 0, size = 110, distance = 3.5 },
  noise,
) {
  const corners = [];
  for (let row = 0; row <= CELLS; row++) {
    for (let column = 0; column <= CELLS; column++) {
      const [u, v] = [column, row].map((at) => REACH * ((2 * at) / CELLS - 1));
      let [a, b, c] = surface(u, v);
      [a, c] = turned(a, c - 0.3, yaw * RADIANS);
      [b, c] = turned(b, c, -pitch * RADIANS);
      [a, b] = turned(a, b, roll * RADIANS);
      const scale = (size * distance) / (distance + c);
      corners.push([SIDE / 2 + x + a * scale, SIDE / 2 + y + b * scale, c, ...photo.toPixels(u, v)]);
    }
  }
  const data = new Uint8ClampedArray(SIDE * SIDE * 4).fill(128);
  const depths = new Float32Array(SIDE * SIDE).fill(Number.POSITIVE_INFINITY);
  for (let row = 0; row < CELLS; row++) {
    for (let at = row * (CELLS + 1); at < row * (CELLS + 1) + CELLS; at++) {
      drawTriangle(photo, corners[at], corners[at + 1], corners[at + CELLS + 1], data, depths);
      drawTriangle(photo, corners[at + 1], corners[at + CELLS + 2], corners[at + CELLS + 1], data, depths);
    }
  }
  for (let i = 0; i < data.length; i += 4) {
    const grain = 8 * (noise() - 0.5);
    for (let channel = 0; channel < 3; channel++) data[i + channel] += grain;
    data[i + 3] = 255;
  }
  return { width: SIDE, height: SIDE, data };
}

/** Each corner is its place in the frame, its depth, and its place in the photo. The back of the paper is white. */
function drawTriangle(photo, a, b, c, data, depths) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
  const from = (axis) => Math.max(0, Math.ceil(Math.min(a[axis], b[axis], c[axis])));
  const to = (axis) => Math.min(SIDE - 1, Math.max(a[axis], b[axis], c[axis]));
  const [left, right, bottom] = [from(0), to(0), to(1)];
  for (let y = from(1); y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const p = ((x - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (y - a[1])) / area;
      const q = ((b[0] - a[0]) * (y - a[1]) - (x - a[0]) * (b[1] - a[1])) / area;
      const r = 1 - p - q;
      const [at, depth] = [y * SIDE + x, r * a[2] + p * b[2] + q * c[2]];
      if (!(Math.min(p, q, r) > -1e-9 && depth < depths[at])) continue;
      depths[at] = depth;
      if (area < 0) data.fill(240, 4 * at, 4 * at + 3);
      else sample(photo, r * a[3] + p * b[3] + q * c[3], r * a[4] + p * b[4] + q * c[4], data, 4 * at);
    }
  }
}

function sample({ data, width, height }, u, v, target, at) {
  const x = Math.max(0, Math.min(width - 1.001, u));
  const y = Math.max(0, Math.min(height - 1.001, v));
  const first = 3 * (Math.floor(y) * width + Math.floor(x));
  for (let i = first; i < first + 3; i++) {
    const upper = data[i] + (x % 1) * (data[i + 3] - data[i]);
    const lower = data[i + 3 * width] + (x % 1) * (data[i + 3 * width + 3] - data[i + 3 * width]);
    target[at + i - first] = upper + (y % 1) * (lower - upper);
  }
}
