import { counted, make } from './dom';

const MAX_THUMBNAILS = 5;
const [THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT] = [80, 60];

/** One class of the teaching page: its name, its examples and its controls. */
export class TaughtClass {
  readonly element: HTMLElement;
  embeddings: Float32Array[] = [];
  readonly #name: HTMLInputElement;
  readonly #bar = make('progress', { value: 0, ariaLabel: 'Probability' });
  readonly #count = make('span', {}, counted(0, 'example'));
  readonly #examples = make('div', { className: 'examples' }, this.#count);

  /** `onChange` is called when it is renamed or cleared. */
  constructor(placeholder: string, onRecord: () => void, onChange: () => void) {
    const onchange = (): void => {
      if (this.embeddings.length > 0) onChange();
    };
    this.#name = make('input', { placeholder, ariaLabel: 'Name', maxLength: 40, onchange });
    const clear = (): void => {
      this.embeddings = [];
      this.#count.textContent = counted(0, 'example');
      this.#examples.replaceChildren(this.#count);
      onChange();
    };
    this.element = make(
      'fieldset',
      { ariaLabel: placeholder },
      this.#name,
      make('button', { type: 'button', onclick: onRecord }, 'Record'),
      make('button', { type: 'button', className: 'quiet', onclick: clear }, 'Clear'),
      this.#examples,
      this.#bar,
    );
  }

  get name(): string {
    return this.#name.value.trim() || this.#name.placeholder;
  }

  add(embedding: Float32Array, video: HTMLVideoElement): void {
    const count = this.embeddings.push(embedding);
    this.#count.textContent = counted(count, 'example');
    if (count % MAX_THUMBNAILS !== 1) return;
    const thumbnail = make('canvas', { width: THUMBNAIL_WIDTH, height: THUMBNAIL_HEIGHT });
    thumbnail.getContext('2d')?.drawImage(video, 0, 0, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT);
    this.#count.before(thumbnail);
    if (this.#examples.childElementCount > MAX_THUMBNAILS) this.#examples.firstElementChild?.remove();
  }

  showProbability(probability: number): void {
    this.#bar.value = probability;
  }
}
