import { type Image, type Shader, storageOf, toMemory, wordsOf } from '@inferloom/core';

/** The stencil's arms are this part of the width, so that crops of any size score alike. */
const ARMS_ACROSS = 56;

/**
 * How much fine detail the middle half of an image has: 0 when it is flat, about 1.7 for noise.
 * Along each axis, the sum of |second differences| of the green channel is divided by that of |first
 * differences|, so contrast cancels. The lesser of the two counts, which catches motion blur.
 */
export function sharpness({ width, height, data }: Image): number {
  const [arm, left, top] = stencilOf(width, height);
  const along = (step: number): number => {
    let [second, first] = [0, 0];
    for (let y = top; y < height - top; y++) {
      for (let x = left; x < width - left; x++) {
        const at = (y * width + x) * 4 + 1;
        const before = data[at - step] as number;
        const after = data[at + step] as number;
        second += Math.abs(before + after - 2 * (data[at] as number));
        first += Math.abs(after - before);
      }
    }
    return first === 0 ? 0 : second / first;
  };
  return Math.min(along(arm * 4), along(arm * width * 4));
}

function stencilOf(width: number, height: number): [arm: number, left: number, top: number] {
  const arm = Math.max(1, Math.round(width / ARMS_ACROSS));
  return [arm, Math.max(arm, width >> 2), Math.max(arm, height >> 2)];
}

/** The four sums, as four words: second differences (x is 0) and first differences, across (y is 0) and down. */
const SUMS: Shader = {
  body: /* wgsl */ `
    let step = number(0) * select(1, columns, y == 1);
    var sum = 0;
    for (var row = number(2); row < rows - number(2); row++) {
      for (var i = row * columns + number(1); i < (row + 1) * columns - number(1); i++) {
        let before = unpack(source[i - step]).g;
        let after = unpack(source[i + step]).g;
        sum += abs(select(before + after - 2 * unpack(source[i]).g, after - before, x == 1));
      }
    }
    results[at] = u32(sum);`,
};

/** `sharpness`, wherever the image is. */
export async function measureSharpness(image: Image): Promise<number> {
  const sums = storageOf(image, 'gpu')?.apply(SUMS, 2, 2, stencilOf(image.width, image.height));
  if (!sums) return sharpness(image);
  await toMemory(sums);
  const [secondAcross = 0, firstAcross = 0, secondDown = 0, firstDown = 0] = wordsOf(sums);
  return Math.min(firstAcross && secondAcross / firstAcross, firstDown && secondDown / firstDown);
}
