import type { Image } from '@inferloom/core';
import { createImage } from '@inferloom/core/values/pixels';

const END_OF_HEADER = 'ENDHDR\n';

/** Splits a stream of RGBA pictures in Netpbm's PAM format. Each says its size, so ffmpeg alone decides on the rotation. */
export async function* splitPam(chunks: AsyncIterable<Buffer>): AsyncGenerator<Image, void> {
  let header = '';
  let image: Image | undefined;
  let filled = 0;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      if (image) {
        const part = chunk.subarray(at, at + image.data.length - filled);
        image.data.set(part, filled);
        at += part.length;
        filled += part.length;
        if (filled < image.data.length) continue;
        yield image;
        image = undefined;
        continue;
      }
      header += String.fromCharCode(chunk[at++] as number);
      if (!header.endsWith(END_OF_HEADER)) continue;
      const [, width, height] = /WIDTH (\d+)\nHEIGHT (\d+)/.exec(header) ?? [];
      [image, filled, header] = [createImage(Number(width), Number(height)), 0, ''];
    }
  }
}
