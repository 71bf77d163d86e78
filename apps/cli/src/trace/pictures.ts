import type { Image } from '@inferloom/core';
import { getOrInsert } from '@inferloom/core';
import { html } from 'hono/html';
import sharp from 'sharp';

export type Html = ReturnType<typeof html> | string;

/** A smaller picture is enlarged by a whole factor, up to this many pixels. */
const SMALL_SIDE = 128;

/** The pictures of a page. Each is a CSS class, so that one that many steps share is in the file once. */
export class Pictures {
  readonly #numbers = new Map<Image, number>();

  show(image: Image | undefined, label: string): Html {
    if (!image) return '';
    const number = getOrInsert(this.#numbers, image, () => this.#numbers.size);
    return html`<span class="picture p${number}" role="img" aria-label="${label}"></span>`;
  }

  /** For those shown so far. */
  async css(): Promise<string> {
    const rules: string[] = [];
    for (const [{ width, height, data }, number] of this.#numbers) {
      const png = await sharp(data, { raw: { width, height, channels: 4 } })
        .removeAlpha()
        .png()
        .toBuffer();
      const zoom = Math.max(1, Math.floor(SMALL_SIDE / Math.max(width, height)));
      const size = `width:${width * zoom}px;aspect-ratio:${width}/${height}`;
      rules.push(`.p${number}{${size};background-image:url(data:image/png;base64,${png.toString('base64')})}`);
    }
    return rules.join('\n');
  }
}
