// Ways to make a good photo of a face poor. Each takes a sharp picture and the face that was found in it.
import sharp from 'sharp';

const MASKS = ['#9cc8e6', '#f4f4f4', '#101010', '#808080', '#3c8c5a', '#a02828'];

/** Paints in the face's own frame: the origin is between the eyes, and the mouth is at (0, 1). */
async function paint(picture, { landmarks: [left, right, , one, other] }, shape) {
  const { width, height } = await picture.metadata();
  const [x, y] = [(left.x + right.x) / 2, (left.y + right.y) / 2];
  const [across, down] = [(one.x + other.x) / 2 - x, (one.y + other.y) / 2 - y];
  const frame = `matrix(${[down, -across, across, down, x, y]})`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><g transform="${frame}">${shape}</g></svg>`;
  const painted = picture.composite([{ input: Buffer.from(svg) }]);
  return sharp(await painted.png({ compressionLevel: 0 }).toBuffer()).removeAlpha();
}

/** `variant` picks the colour and the shape. */
export const SPOILERS = {
  blurred: (picture, { box }) => picture.blur(box.width / 23),
  tiny: async (picture, { box }) => picture.resize(Math.round(((await picture.metadata()).width * 20) / box.width)),
  masked: (picture, face, variant = 0) =>
    paint(picture, face, `<path d="M-1.1 .55L0 .35 1.1 .55 1 1.25 .5 1.8H-.5L-1 1.25Z" fill="${MASKS[variant % 6]}"/>`),
  'eyes covered': (picture, face, variant = 0) =>
    paint(
      picture,
      face,
      variant % 2
        ? [-0.47, 0.47].map((x) => `<ellipse cx="${x}" cy=".03" rx=".44" ry=".3" fill="#181818"/>`).join('')
        : `<rect x="-1.1" y="-.27" width="2.2" height=".54" fill="${MASKS[(variant / 2 + 2) % 6]}"/>`,
    ),
  dark: (picture) => picture.linear(0.1, 0),
};

export async function pixelsOf(picture) {
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}
