import { expect } from 'vitest';
import { fitsShape } from '../../../packages/core/src/values/tensor';
import { engines, expectOutputs, readRunnable, runOnce } from '../openvino/run';

let runners: ReturnType<typeof engines>;

const byName = (ports, values) => Object.fromEntries(ports.map(({ name }, index) => [name, values[index]]));

/** Runs a case with the shapes that the file implies, unless its name says "fixed", and with those of its inputs. */
export async function expectAsRecorded({ name, path, inputs, outputs }) {
  runners ??= engines();
  const isFixed = name.includes('fixed');
  const savedWith = name.startsWith('beta') ? 'beta7' : undefined;
  const free = await readRunnable(path, { savedWith, shapes: isFixed ? { '*': inputs[0].shape } : undefined });
  const fixed = await readRunnable(path, {
    savedWith,
    shapes: byName(
      free.inputs,
      inputs.map(({ shape }) => shape),
    ),
  });
  for (const runnable of [free, fixed]) {
    const fits = (ports, tensors) => ports.map((port, index) => fitsShape(tensors[index].shape, port));
    expect([...fits(runnable.inputs, inputs), ...fits(runnable.outputs, outputs)]).not.toContain(false);
    const typed = inputs.map((tensor, index) => {
      const { type } = runnable.inputs[index];
      return type === 'int32' ? { ...tensor, type, data: Int32Array.from(tensor.data) } : tensor;
    });
    for (const [label, engine] of Object.entries(await runners)) {
      const actual = await runOnce(engine, runnable, byName(runnable.inputs, typed));
      const floats = Object.values(actual).map(({ shape, data }) => ({ type: 'float32', shape, data }));
      expectOutputs(byName(runnable.outputs, floats), byName(runnable.outputs, outputs), 2e-5, label);
    }
  }
}
