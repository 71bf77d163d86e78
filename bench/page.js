import { CLIP_FRAMES, drawClip } from './clip.js';
import { CONTENDERS, IMPORTS } from './contenders.js';

const canvas = document.querySelector('canvas');
const context = canvas.getContext('2d');
let [contender, photo, settings] = [];

async function timed(count, work) {
  const results = [];
  while (results.length < count) {
    const start = performance.now();
    results.push({ ...(await work()), ms: performance.now() - start });
  }
  return results;
}

const fetchPicture = async (name) => createImageBitmap(await (await fetch(`/fixtures/${name}`)).blob());

/** The photo of three faces or, for a `scene`, so many copies of one face on a canvas of so many times the pixels. */
async function drawPhoto({ scene } = {}) {
  photo = await fetchPicture(scene ? 'portrait.png' : 'group.png');
  if (!scene) return context.drawImage(photo, 0, 0);
  const zoom = Math.sqrt(scene.pixels);
  Object.assign(canvas, { width: Math.round(640 * zoom), height: Math.round(480 * zoom) });
  context.scale(zoom, zoom);
  context.fillStyle = '#8090a0';
  context.fillRect(0, 0, 640, 480);
  for (let face = 0; face < scene.faces; face++)
    context.drawImage(photo, 13 + 106 * (face % 6), 96 * Math.floor(face / 6), 80, 96);
}

window.measureStart = async (options) => {
  await Promise.all([drawPhoto(options), IMPORTS[options.library]()]);
  const start = performance.now();
  contender = await CONTENDERS[options.library](options);
  const loadMs = performance.now() - start;
  const { faces, timings } = await contender.run(canvas);
  return { faces, timings, loadMs, ms: performance.now() - start };
};

window.start = async (options) => {
  settings = options;
  await drawPhoto();
  contender = await CONTENDERS[options.library](options);
  await contender.enrol?.(canvas);
  return contender.threads;
};

window.measure = (runs) => timed(runs, () => contender.run(canvas));

/** The clip's frames, drawn beforehand. */
function* playClip() {
  const frames = Array.from({ length: CLIP_FRAMES }, (_, index) => {
    const frame = Object.assign(document.createElement('canvas'), { width: 640, height: 480 });
    drawClip(frame.getContext('2d'), photo, index);
    return frame;
  });
  for (;;) yield* frames;
}

let clip;
window.measureClip = (frames) => {
  clip ??= contender.stream(playClip());
  return timed(frames, async () => (await clip.next()).value);
};

/** The clip as a file for Chromium's fake camera: JPEGs, one after another. */
window.recordClip = () =>
  Array.from({ length: CLIP_FRAMES }, (_, index) => {
    drawClip(context, photo, index);
    return canvas.toDataURL('image/jpeg', 0.9).split(',')[1];
  });

let camera;
window.measureCamera = async (frames) => {
  camera ??= contender.stream(await navigator.mediaDevices.getUserMedia({ video: true }));
  return timed(frames, async () => (await camera.next()).value);
};

/** 720p at about 200 frames a second, of which every seventh is broken. */
async function* flood() {
  const large = new OffscreenCanvas(1280, 720);
  large.getContext('2d').drawImage(photo, 0, 0, 960, 720);
  const { data } = large.getContext('2d').getImageData(0, 0, 1280, 720);
  for (let index = 0; ; index++) {
    await new Promise((resolve) => setTimeout(resolve, 4));
    const frame = new VideoFrame(data, { format: 'RGBX', codedWidth: 1280, codedHeight: 720, timestamp: index });
    if (index % 7 === 0) frame.close();
    yield frame;
  }
}

window.measureOverload = async (frames) => {
  const stream = contender.stream(flood(), { onError() {} });
  await timed(frames, () => stream.next());
  await stream.return();
};

window.recreate = async (rounds) => {
  for (let round = 0; round < rounds; round++) {
    const another = await CONTENDERS.inferloom(settings);
    await another.run(canvas);
    await another.dispose();
  }
};
