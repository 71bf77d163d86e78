// A camera that shows one frame at a time. The page's clock follows the frames, so a busy machine changes nothing.
import sharp from 'sharp';

/** Runs in the page. */
function install(random) {
  let [now, calls] = [0, 0];
  performance.now = () => now;
  // A check draws its numbers one at a time.
  const getRandomValues = crypto.getRandomValues.bind(crypto);
  crypto.getRandomValues = (array) => (array.length === 1 ? array.fill(random * 2 ** 32) : getRandomValues(array));

  // A frame is done when the workers have answered each of comlink's calls, among them the embedder's.
  const unanswered = new Map();
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      unanswered.set(this, new Set());
      this.addEventListener('message', ({ data }) => unanswered.get(this)?.delete(data?.id));
    }
    postMessage(message, ...rest) {
      if (message?.type === 'APPLY' && unanswered.get(this)?.add(message.id)) calls++;
      super.postMessage(message, ...rest);
    }
    terminate() {
      unanswered.delete(this);
      super.terminate();
    }
  };
  const isIdle = () => [...unanswered.values()].every(({ size }) => size === 0);
  async function until(isSo) {
    do await new Promise((resolve) => setTimeout(resolve, 5));
    while (!isSo());
  }

  const canvas = document.createElement('canvas');
  async function draw(png) {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
    Object.assign(canvas, { width: image.width, height: image.height }).getContext('2d').drawImage(image, 0, 0);
  }
  /** A video may drop a frame, so it is drawn again every few seconds until it is seen. */
  async function present(png, isSeen) {
    while (!isSeen()) {
      await draw(png);
      let polls = 0;
      await until(() => isSeen() || ++polls > 500);
    }
  }
  navigator.mediaDevices.getUserMedia = async () => {
    void present(window.firstFrame, () => document.querySelector('video')?.videoWidth > 0);
    return canvas.captureStream();
  };
  window.showFrame = async (png, ms) => {
    await until(isIdle);
    const before = calls;
    now += ms;
    await present(png, () => calls > before);
    await until(isIdle);
  };
}

async function encode({ data, width, height }) {
  const png = sharp(data, { raw: { width, height, channels: 4 } }).png({ compressionLevel: 0 });
  return (await png.toBuffer()).toString('base64');
}

/** Gives what shows a frame so many ms after the last, and waits for its result. The check's numbers are all `random`. */
export async function addCamera(page, firstFrame, random) {
  await page.addInitScript((png) => Object.assign(window, { firstFrame: png }), await encode(firstFrame));
  await page.addInitScript(install, random);
  return async (frame, ms) => page.evaluate((given) => window.showFrame(...given), [await encode(frame), ms]);
}
