// Finds photos by words or by example. SigLIP puts pictures and texts in one space, so one index serves both.
import { createPipeline, type PipelineOptions } from 'inferloom';
import { VectorIndex } from 'inferloom/search';
import { embedText } from 'inferloom/text';
import { embedImage } from 'inferloom/vision';
import { byId, counted, make } from './dom';
import { onDrop } from './drop';
import { keepFocus } from './focus';
import { latestOnly } from './latest-only';
import { showProblem } from './problem';
import { ignoreRepeats } from './repeats';
import { readSettings } from './settings';

const embedder = 'hf:google/siglip-base-patch16-224@7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed';
const MAX_SHOWN = 24;

const index = new VectorIndex<number>();
/** A photo's id is its place here. */
const photos: { name: string; url: string }[] = [];
const picker = byId<HTMLInputElement>('files');
const say = (text: string): void => byId('status').replaceChildren(text);
const [nextTask, nextSearch] = [latestOnly(), latestOnly()];

/** Runs a task, in place of any problem with the last. If it fails, the visitor can run it again. */
function attempt(title: string, task: () => Promise<void>): void {
  const signal = nextTask();
  task().catch((error) => {
    say(`${counted(index.size, 'photo')} to search.`);
    showProblem(title, error, { retry: () => attempt(title, task), signal: signal.aborted ? nextTask() : signal });
  });
}

/** Loads a model on its first use, and again after a failure. */
function lazily<T>(create: (options: PipelineOptions) => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  const onProgress: PipelineOptions['onProgress'] = ({ loaded }) =>
    say(`Loading the model: ${Math.round(loaded / 1e6)} MB`);
  return () => {
    loaded ??= readSettings().then(({ mirror }) => create({ mirror, onProgress }));
    loaded.catch(() => (loaded = undefined));
    return loaded;
  };
}
const images = lazily((options) => createPipeline(embedImage({ embedder }), options));
const texts = lazily((options) => createPipeline(embedText({ embedder }), options));

function show(found: { id: number; score?: number }[]): void {
  const cards = found.map(({ id, score }) => {
    const { name, url } = photos[id] as (typeof photos)[number];
    const caption = score === undefined ? name : `${name} · ${score.toFixed(2)}`;
    const onclick = (): void => {
      nextSearch();
      search(index.get(id) as Float32Array, `Most like ${name}`);
    };
    return make('button', { onclick }, make('img', { src: url, alt: '' }), caption);
  });
  keepFocus(() => byId('photos').replaceChildren(...cards), cards[0] ?? picker);
}

function search(embedding: Float32Array, title: string): void {
  show(index.search(embedding, { k: MAX_SHOWN }));
  say(title);
  // The nearest come first, which on a phone may be far above the photo that was tapped.
  byId('status').scrollIntoView({ block: 'nearest' });
}

/** Takes each file off the list once it is done, so that a second try goes on where the first failed. */
async function add(files: File[]): Promise<void> {
  const pipeline = await images();
  const skipped: string[] = [];
  for (const [done, file] of [...files].entries()) {
    say(`Reading photo ${done + 1} of ${done + files.length}`);
    const result = await pipeline.run({ image: file }).catch((error) => {
      if (error.code !== 'invalid-image') throw error;
      skipped.push(file.name);
    });
    files.shift();
    if (result) index.add(photos.push({ name: file.name, url: URL.createObjectURL(file) }) - 1, result.embedding);
  }
  show(
    index
      .ids()
      .slice(-MAX_SHOWN)
      .map((id) => ({ id })),
  );
  const more = skipped.length > 3 ? ` and ${skipped.length - 3} more` : '';
  const left = skipped[0] ? ` Skipped ${skipped.slice(0, 3).join(', ')}${more}: use JPEG, PNG or WebP photos.` : '';
  say(`${counted(index.size, 'photo')}. Type some words, or click a photo to find others like it.${left}`);
}

async function searchByWords(text: string): Promise<void> {
  if (index.size === 0) return say('Choose some photos first.');
  const signal = nextSearch();
  const { embedding } = await (await texts()).run({ text });
  if (!signal.aborted) search(embedding, `Nearest to “${text}”`);
}

const addPhotos = (files: File[]): void => attempt('The photos could not be read', () => add(files));

ignoreRepeats();
onDrop('Drop photos', addPhotos);
picker.onchange = () => {
  addPhotos([...(picker.files ?? [])]);
  // Otherwise the same files could not be chosen twice running.
  picker.value = '';
};
byId('form').onsubmit = (event) => {
  event.preventDefault();
  attempt('The search failed', () => searchByWords(byId<HTMLInputElement>('words').value));
};
