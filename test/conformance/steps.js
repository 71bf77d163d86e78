export function nested(depth) {
  let value = 0;
  for (let level = 0; level < depth; level++) value = [value];
  return value;
}

// Steps as a user would write them. Each worker module serves these.
export function testSteps({ defineStep, toMemory }) {
  let runs = 0;
  let [kept, freed] = [undefined, 0];
  const INVERT = { body: 'results[at] = pack(255 - unpack(source[at]));' };
  return [
    defineStep({
      name: 'test.invert',
      images: { gpu: true, borrow: true },
      inputs: { image: 'image' },
      outputs: { image: 'image', location: 'string', freed: 'number' },
      async run({ image }, { onRunEnd }) {
        onRunEnd(() => freed++);
        const { width, height, storage } = image;
        const report = { location: storage?.location ?? 'memory', freed };
        if (storage?.location === 'gpu') return { image: storage.apply(INVERT, width, height), ...report };
        const data = (await toMemory(image)).data.map((byte, i) => (i % 4 === 3 ? 255 : 255 - byte));
        return { image: { width, height, data }, ...report };
      },
    }),
    defineStep({
      name: 'test.keep',
      inputs: { image: 'image' },
      outputs: { previous: 'number[]' },
      run({ image }) {
        const previous = [...(kept?.data.subarray(0, 4) ?? [])];
        kept = image;
        return { previous };
      },
    }),
    defineStep({
      name: 'test.reduce',
      images: { maxReduction: () => 5 },
      inputs: { image: 'image' },
      outputs: { image: 'image', widths: 'number[]' },
      run: ({ image }) => ({ image, widths: [image.width, (image.storage?.reduced ?? image).width] }),
    }),
    defineStep({
      name: 'test.act',
      inputs: { action: 'string' },
      outputs: { runs: 'number', inWorker: 'boolean' },
      async run({ action }, { signal }) {
        if (action === 'throw') throw new RangeError('Out of cheese');
        if (action === 'exit') (globalThis.close ?? process.exit)();
        if (action === 'crash') setTimeout(() => JSON.parse('{'));
        if (action === 'crash' || action === 'exit' || action === 'hang') await new Promise(() => {});
        if (action === 'function') return { runs, inWorker: true, extra() {} };
        if (action === 'wait') await new Promise((resolve) => signal.addEventListener('abort', resolve));
        return { runs: ++runs, inWorker: typeof document === 'undefined' };
      },
    }),
    defineStep({
      name: 'test.nest',
      inputs: { depth: 'number' },
      outputs: { value: 'json' },
      run: ({ depth }) => ({ value: nested(depth) }),
    }),
    defineStep({
      name: 'test.count',
      inputs: {},
      outputs: { frames: 'number', epoch: 'number' },
      run: (_, { stream }) => ({
        frames: stream ? ++stream.remember(() => ({ frames: 0 })).frames : 0,
        epoch: stream?.epoch ?? 0,
      }),
    }),
    defineStep({
      name: 'test.block',
      inputs: { gate: 'json', value: 'number' },
      outputs: { doubled: 'number' },
      run({ gate: [flag], value }) {
        Atomics.wait(flag, 0, 0);
        return { doubled: value * 2 };
      },
    }),
    defineStep({
      name: 'test.square',
      inputs: { box: { x: 'number', y: 'number', width: 'number', height: 'number' } },
      outputs: { box: { x: 'number', y: 'number', width: 'number', height: 'number' } },
      run: ({ box }) => ({ box: { ...box, x: box.x - (box.height - box.width) / 2, width: box.height } }),
    }),
    defineStep({
      name: 'test.detect',
      inputs: { found: 'json' },
      outputs: {
        found: [
          {
            box: { x: 'number', y: 'number', width: 'number', height: 'number' },
            landmarks: [{ x: 'number', y: 'number' }],
          },
        ],
      },
      run: (inputs) => inputs,
    }),
  ];
}
