import { DECODE, sha256 } from '../helpers.js';

/** The largest and the mean difference between the colours of two pictures, in levels of 255. */
function differenceOf(found, expected) {
  let [most, sum] = [0, 0];
  for (let i = 0; i < expected.length; i++) {
    const difference = Math.abs(found[i] - expected[i]);
    most = Math.max(most, difference);
    sum += difference;
  }
  return { most, mean: sum / (0.75 * expected.length) };
}

/** Decodes each sample from what `asInput` makes of its name, and measures how far it is from its expected pixels. */
export async function measure({ create, bytes }, samples, asInput = bytes) {
  const pipeline = await create(DECODE);
  const results = [];
  // Eight large photos share their pixels.
  const fetched = {};
  for (const { file, expected } of samples) {
    fetched[expected] ??= bytes(expected);
    const [image, pixels] = await Promise.all([asInput(file), fetched[expected]]);
    const { width, height, data } = (await pipeline.run({ image })).image;
    results.push({ width, height, ...differenceOf(data, pixels), digest: await sha256(data) });
  }
  return results;
}

/** What becomes of each file: the error, or the picture's size and the colour near its top left corner. */
export async function outcomes({ create, bytes }, files, asInput = bytes) {
  const pipeline = await create(DECODE);
  const results = {};
  for (const file of files) {
    results[file] = await pipeline.run({ image: await asInput(file) }).then(
      ({ image: { width, height, data } }) => ({ width, height, corner: [...data.subarray(0, 3)] }),
      ({ code, reason }) => `${code}: ${reason}`,
    );
  }
  return results;
}

/** The hash of each file's pixels, or the code of its error. */
export async function digests({ create, bytes }, files) {
  const pipeline = await create(DECODE);
  const results = {};
  for (const file of files) {
    results[file] = await pipeline.run({ image: await bytes(file) }).then(
      ({ image }) => sha256(image.data),
      ({ code }) => code,
    );
  }
  return results;
}

/** An `<img>` whose file cannot be fetched again, so that the page has to decode it. */
export async function asElement({ bytes }, file) {
  const element = Object.assign(new Image(), { src: URL.createObjectURL(new Blob([await bytes(file)])) });
  await element.decode();
  URL.revokeObjectURL(element.src);
  return element;
}
