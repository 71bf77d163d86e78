// Finds photos by words or by example. SigLIP puts pictures and texts in one space, so one index serves both.
import { createPipeline, type PipelineOptions } from 'inferloom';
import { VectorIndex } from 'inferloom/search';
import { embedText } from 'inferloom/text';
import { embedImage } from 'inferloom/vision';
import { byId, counted, make } from './dom';
import { readSettings } from './settings';

const embedder = 'hf:google/siglip-base-patch16-224@7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed';
const MAX_SHOWN = 24;

const index = new VectorIndex<number>();
/** A photo's id is its place here. */
const photos: { name: string; url: string }[] = [];
const picker = byId<HTMLInputElement>('files');
const say = (text: string): void => byId('status').replaceChildren(text);
const report = (error: Error): void => say(error.message);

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
    const onclick = () => search(index.get(id) as Float32Array, `Most like ${name}`);
    return make('button', { onclick }, make('img', { src: url, alt: '' }), caption);
  });
  byId('photos').replaceChildren(...cards);
}

function search(embedding: Float32Array, title: string): void {
  show(index.search(embedding, { k: MAX_SHOWN }));
  say(title);
}

async function add(files: File[]): Promise<void> {
  const pipeline = await images();
  let skipped = '';
  for (const [done, file] of files.entries()) {
    say(`Reading photo ${done + 1} of ${files.length}`);
    const result = await pipeline.run({ image: file }).catch((error) => {
      if (error.code !== 'invalid-image') throw error;
      skipped += ` Skipped ${file.name}.`;
    });
    if (result) index.add(photos.push({ name: file.name, url: URL.createObjectURL(file) }) - 1, result.embedding);
  }
  show(
    index
      .ids()
      .slice(-MAX_SHOWN)
      .map((id) => ({ id })),
  );
  say(`${counted(index.size, 'photo')}. Type some words, or click a photo to find others like it.${skipped}`);
}

async function searchByWords(text: string): Promise<void> {
  if (index.size === 0) return say('Choose some photos first.');
  const { embedding } = await (await texts()).run({ text });
  search(embedding, `Nearest to “${text}”`);
}

picker.onchange = () => add([...(picker.files ?? [])]).catch(report);
byId('form').onsubmit = (event) => {
  event.preventDefault();
  searchByWords(byId<HTMLInputElement>('words').value).catch(report);
};
