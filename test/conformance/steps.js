export function nested(depth) {
  let value = 0;
  for (let level = 0; level < depth; level++) value = [value];
  return value;
}

// Steps as a user would write them. Each worker module serves these.
export function testSteps({ defineStep }) {
  let runs = 0;
  return [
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
