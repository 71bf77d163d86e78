// Records embeddings of the camera's frames under three names, and trains a classifier on them.
import { createPipeline } from 'inferloom';
import { embedImage } from 'inferloom/vision';
import { messageOf } from './advice';
import { byId, counted, make, setText } from './dom';
import { latestOnly } from './latest-only';
import { runOnCamera, say } from './live-page';
import { readSettings } from './settings';
import { TaughtClass } from './teach-class';
import { type Classifier, teach } from './teach-classifier';

const embedder = 'hf:timm/mobilenetv3_small_100.lamb_in1k@76b303ec28c466e9df37f4745dfb7aef20ab87ae';
const FRAMES_A_RECORDING = 20;
/** Leaves time to move between two examples. */
const FRAME_GAP_MS = 80;

const [answer, download] = [byId('answer'), byId<HTMLButtonElement>('download')];

let recording: { into: TaughtClass; left: number; nextAt: number } | undefined;
let classifier: Classifier | undefined;
const nextTraining = latestOnly();

const classes = ['Class 1', 'Class 2', 'Class 3'].map((name) => {
  const record = (): void => {
    recording = { into: taught, left: FRAMES_A_RECORDING, nextAt: 0 };
  };
  const taught: TaughtClass = new TaughtClass(name, record, retrain);
  return taught;
});

function use(next: Classifier | undefined): void {
  void classifier?.dispose();
  classifier = next;
  download.disabled = !next;
  show(new Map());
}

function show(probabilities: Map<string, number>): void {
  for (const each of classes) each.showProbability(probabilities.get(each.name) ?? 0);
  const [best] = [...probabilities].sort(([, a], [, b]) => b - a);
  answer.hidden = !best;
  setText(answer, best?.[0] ?? '');
}

async function retrain(): Promise<void> {
  const signal = nextTraining();
  use(undefined);
  const vectors = classes.flatMap(({ embeddings }) => embeddings);
  const names = classes.flatMap(({ embeddings, name }) => embeddings.map(() => name));
  const count = new Set(names).size;
  if (count < 2) return say(count === 0 ? 'Record a class.' : 'Record another class.');
  say('Training…');
  const start = performance.now();
  try {
    const taught = await teach(vectors, names, signal);
    if (signal.aborted) return taught.dispose();
    use(taught);
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    say(`Learnt ${count} classes from ${counted(vectors.length, 'example')} in ${seconds} s.`);
  } catch (error) {
    if (!signal.aborted) say(`Training failed. ${messageOf(error)}`);
  }
}

function record(embedding: Float32Array, video: HTMLVideoElement): void {
  if (!recording || performance.now() < recording.nextAt) return;
  say(`Recording ${recording.into.name}…`);
  recording.into.add(embedding, video);
  recording.nextAt = performance.now() + FRAME_GAP_MS;
  if (--recording.left > 0) return;
  recording = undefined;
  void retrain();
}

async function start(video: HTMLVideoElement, signal: AbortSignal): Promise<void> {
  byId('view').prepend(video);
  const pipeline = await createPipeline(embedImage({ embedder }), {
    mirror: (await readSettings()).mirror,
    signal,
    onProgress: ({ loaded }) => say(`Loading the model: ${Math.round(loaded / 1e6)} MB`),
  });
  signal.addEventListener('abort', () => {
    show(new Map());
    void pipeline.dispose();
  });
  say('Record a class.');
  for await (const { embedding } of pipeline.stream(video, { signal })) {
    record(embedding, video);
    const current = classifier;
    // It may be replaced while it runs.
    const probabilities = await current?.classify(embedding).catch((error) => {
      if (current === classifier) throw error;
    });
    if (probabilities && current === classifier) show(probabilities);
  }
}

byId('classes').append(...classes.map(({ element }) => element));
download.onclick = () => {
  const href = URL.createObjectURL((classifier as Classifier).file);
  make('a', { href, download: 'classifier.onnx' }).click();
  setTimeout(() => URL.revokeObjectURL(href));
};

runOnCamera(start);
