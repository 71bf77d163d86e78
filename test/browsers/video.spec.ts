import { expect } from '@playwright/test';
import { test } from '../support/in-page';

const needsCanvasCamera = () =>
  test.skip(test.info().project.name.startsWith('webkit'), "a canvas's stream stops at its first frame in WebKitGTK");

test('P19: a stream waits for a <video> with no source or no track, and follows a new size and a new source', async ({
  inPage,
}) => {
  needsCanvasCamera();
  const widths = await inPage(async ({ create }) => {
    const { fakeCamera, SIZE } = await import('/test/browsers/video-helpers.js');
    const video = Object.assign(document.createElement('video'), { muted: true, autoplay: true });
    const [first, second] = [fakeCamera(64, 48), fakeCamera(200, 100)];
    const stream = (await create(SIZE)).stream(document.body.appendChild(video));
    // The stream reads `error` each time that it looks at the video, so each state below is seen before the next.
    const changes = [
      () => (video.srcObject = new MediaStream()),
      () => video.srcObject.addTrack(first.stream.getTracks()[0]),
    ];
    Object.defineProperty(video, 'error', { get: () => void queueMicrotask(() => changes.shift()?.()) });
    const seen = new Set();
    for await (const { width } of stream) {
      if (seen.has(width)) continue;
      seen.add(width);
      if (width === 64) first.canvas.width = 96;
      if (width === 96) video.srcObject = second.stream;
      if (width === 200) second.stream.getTracks()[0].stop();
    }
    return [...seen];
  });
  expect(widths).toEqual([64, 96, 200]);
});

test('P19: a canvas of no size, and a <video> with no picture yet, are errors in a single run', async ({ inPage }) => {
  const width = await inPage(async ({ create, expectError }) => {
    const { SIZE } = await import('/test/browsers/video-helpers.js');
    const pipeline = await create(SIZE);
    const canvas = Object.assign(document.createElement('canvas'), { width: 0, height: 0 });
    for (const image of [canvas, new OffscreenCanvas(0, 0), document.createElement('video')]) {
      await expectError(
        pipeline.run({ image }),
        'invalid-image',
        `${image.constructor.name} has no picture`,
        'a width and a height',
      );
    }
    Object.assign(canvas, { width: 3, height: 2 }).getContext('2d').fillRect(0, 0, 3, 2);
    return (await pipeline.run({ image: canvas })).width;
  });
  expect(width).toBe(3);
});

test('P22: after a hidden tab a stream resumes on a fresh frame, and it ends when the track stops', async ({
  inPage,
}) => {
  needsCanvasCamera();
  const { whileHidden, drawnWhenHidden, drawnWhenShown, next, state } = await inPage(async ({ create }) => {
    const { CORNER, fakeCamera, NUMBERED, numberOf } = await import('/test/browsers/video-helpers.js');
    const { until } = await import('/test/conformance/helpers.js');
    // A headless tab cannot be hidden, so this holds back the callbacks, as hiding it does.
    let shown = Promise.resolve();
    const { prototype } = HTMLVideoElement;
    const request = prototype.requestVideoFrameCallback;
    prototype.requestVideoFrameCallback = function (callback) {
      return request.call(this, async () => callback(await shown));
    };
    const camera = fakeCamera(64, 48);
    const stream = (await create(NUMBERED)).stream(camera.stream, { inputs: CORNER });
    await stream.next();

    let show = () => {};
    shown = new Promise((resolve) => (show = resolve));
    const numbers = [];
    const reading = (async () => {
      for await (const result of stream) numbers.push(numberOf(result));
    })();
    const drawnWhenHidden = camera.drawn;
    await until(() => camera.drawn >= drawnWhenHidden + 80);
    const [whileHidden, drawnWhenShown] = [numbers.length, camera.drawn];
    show();
    await until(() => numbers.length > whileHidden);
    const [track] = camera.stream.getTracks();
    track.stop();
    await reading;
    return { whileHidden, drawnWhenHidden, drawnWhenShown, next: numbers[whileHidden], state: track.readyState };
  });
  expect(whileHidden).toBeLessThanOrEqual(1);
  expect(next).toBeGreaterThan((drawnWhenHidden + drawnWhenShown) / 2);
  expect(state).toBe('ended');
});

test("P9: of a camera's 720p VideoFrames, a slow reader gets few, and none stays open", async ({ inPage }) => {
  const { results, errors, made, open, mostOpen, trackState } = await inPage(async ({ create }) => {
    const { fakeCamera, framesOf, SIZE } = await import('/test/browsers/video-helpers.js');
    const { until } = await import('/test/conformance/helpers.js');
    const camera = fakeCamera(1280, 720);
    const [track] = camera.stream.getTracks();
    const frames = [];
    const countOpen = () => frames.filter(({ format }) => format !== null).length;
    const counts = { results: 0, errors: 0, mostOpen: 0 };
    let hasSourceEnded = false;
    async function* source() {
      try {
        for await (const frame of framesOf(camera)) {
          // A closed frame fails.
          if (frames.push(frame) % 2) frame.close();
          counts.mostOpen = Math.max(counts.mostOpen, countOpen());
          yield frame;
        }
      } finally {
        hasSourceEnded = true;
      }
    }
    const stop = new AbortController();
    const stream = (await create(SIZE)).stream(source(), { signal: stop.signal, onError: () => counts.errors++ });
    try {
      for await (const _ of stream) {
        const seen = frames.length;
        await until(() => frames.length >= seen + 5);
        if (++counts.results >= 6 && counts.errors > 0) stop.abort();
      }
    } catch (error) {
      if (error !== stop.signal.reason) throw error;
    }
    await until(() => hasSourceEnded);
    return { ...counts, made: frames.length, open: countOpen(), trackState: track.readyState };
  });
  expect(made).toBeGreaterThan(4 * results);
  expect(errors).toBeGreaterThan(0);
  expect(mostOpen).toBeLessThanOrEqual(3);
  expect([open, trackState]).toEqual([0, 'live']);
});

test('a video that cannot be played is an error', async ({ inPage }) => {
  const code = await inPage(async ({ create, url, expectError }) => {
    const { SIZE } = await import('/test/browsers/video-helpers.js');
    const video = Object.assign(document.createElement('video'), { src: url('affine.onnx') });
    return (await expectError((await create(SIZE)).stream(video).next(), 'invalid-image', 'cannot be played')).code;
  });
  expect(code).toBe('invalid-image');
});

test("a film streams to its end in its own colours, and a phone's is turned upright", async ({ inPage }) => {
  const found = await inPage(async ({ create }) => {
    const { DECODE } = await import('/test/conformance/helpers.js');
    const { quartersOf } = await import('/test/browsers/video-helpers.js');
    const pipeline = await create(DECODE);
    const found = [];
    for (const file of ['quarters.webm', 'quarters-turned.mp4']) {
      const video = Object.assign(document.createElement('video'), { muted: true, preload: 'auto' });
      video.src = `/test/support/media/${file}`;
      const frames = [];
      for await (const { image } of pipeline.stream(video))
        if (frames.push(quartersOf(image)) === 1) await video.play();
      found.push([frames[0], frames.at(-1)]);
    }
    return found;
  });
  // What the films were made from. Browsers convert from YUV with up to 8 levels of error.
  const [red, green, blue, grey] = [
    [200, 50, 40],
    [40, 180, 70],
    [50, 80, 220],
    [230, 230, 230],
  ].map((colour) => colour.map((level) => expect.closeTo(level, -1.3)));
  expect(found).toEqual([
    Array(2).fill({ width: 160, height: 96, colours: [red, green, blue, grey] }),
    Array(2).fill({ width: 96, height: 160, colours: [blue, red, grey, green] }),
  ]);
});

test('a film that stops less than a millisecond before its end has ended, unless it loops', async ({ inPage }) => {
  const isDone = await inPage(async ({ create }) => {
    const { SIZE } = await import('/test/browsers/video-helpers.js');
    const pipeline = await create(SIZE);
    const src = URL.createObjectURL(await (await fetch('/test/support/media/quarters.webm')).blob());
    const isDone = [];
    for (const loop of [false, true]) {
      const video = Object.assign(document.createElement('video'), { muted: true, preload: 'auto', loop, src });
      await new Promise((resolve) => video.addEventListener('loadeddata', resolve));
      // WebKitGTK stops there now and then. Some browsers round such a seek up to the end, and set `ended`.
      video.currentTime = video.duration - 0.0003;
      await new Promise((resolve) => video.addEventListener('seeked', resolve));
      Object.defineProperty(video, 'ended', { value: false });
      const stream = pipeline.stream(video);
      isDone.push((await stream.next()).done);
      await stream.return();
    }
    return isDone;
  });
  expect(isDone).toEqual([true, false]);
});

test.describe(() => {
  test.use({ isolated: false });

  test("P7: another origin's film needs CORS, and the error says so", async ({ inPage }) => {
    const code = await inPage(async ({ create, expectError }, other) => {
      const { SIZE } = await import('/test/browsers/video-helpers.js');
      const src = `${other}/test/support/media/quarters.webm`;
      const video = Object.assign(document.createElement('video'), { muted: true, loop: true, src });
      await video.play();
      return (await expectError((await create(SIZE)).stream(video).next(), 'invalid-image', 'crossorigin')).code;
    }, process.env.ISOLATED_ORIGIN);
    expect(code).toBe('invalid-image');
  });
});
