import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { ARRAY_OF, InferloomError, sizeOf, toTensor } from '@inferloom/core';
import { parseMessage } from '@inferloom/serving/grpc/measure';
import { DEFAULT_LIMITS } from '@inferloom/serving/limits';
import { infer } from '@inferloom/serving/tensors/infer';
import { inputFor } from '@inferloom/serving/tensors/inputs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputTensorOf, toDense } from './dense';
import { readRequest } from './rest-request';
import { inColumns, inRows } from './rest-response';
import { DenseSchema, QuestionSchema } from './serving_pb';

const SEEDED = { seed: 7, numRuns: 400 };
const TYPES = Object.keys(ARRAY_OF);

/** Takes tensors as far as a worker, and gives what that would get. */
async function received(tensors, ports) {
  let given: object;
  const inputs = ports.map((port) => inputFor(port.name, port, { key: port.name, kind: 'tensor' }));
  const run = async (_, values) => {
    given = values;
  };
  await infer({ inputs, outputs: [], run }, { limits: { ...DEFAULT_LIMITS, maxTensorBytes: 1e6 } }, tensors);
  return given;
}

async function isSoundOrRefused(read: () => Promise<object>) {
  let tensors: object;
  try {
    tensors = await read();
  } catch (thrown) {
    if (!(thrown instanceof InferloomError)) throw thrown;
    expect(['invalid-input', 'tensor-mismatch', 'over-limit']).toContain(thrown.code);
    // Not a fault of ours that was given a place on its way out.
    expect(thrown.remedy).not.toBe('Check the value.');
    return;
  }
  for (const { shape, data } of Object.values(tensors)) expect(data.length).toBe(sizeOf(shape));
}

const elementOf = (type) =>
  type === 'string' ? fc.string({ unit: 'grapheme' }) : fc.integer({ min: 0, max: type === 'bool' ? 1 : 127 });
const tensors = fc
  .tuple(fc.constantFrom(...TYPES), fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 4 }))
  .chain(([type, shape]) =>
    fc
      .array(elementOf(type), { minLength: sizeOf(shape), maxLength: sizeOf(shape) })
      .map((data) => toTensor({ type, shape, data })),
  );

test('every type comes back the same from rows, columns and protobuf', async () => {
  const property = fc.asyncProperty(tensors, fc.boolean(), async (tensor, hasTwo) => {
    const named = (hasTwo ? ['x', 'y'] : ['x']).map((name) => [name, tensor]);
    const ports = named.map(([name]) => ({ name, type: tensor.type }));
    const viaJson = (body) => readRequest(body, ports).tensors;
    const dense = fromBinary(DenseSchema, toBinary(DenseSchema, create(DenseSchema, toDense(tensor))));
    for (const tensors of [
      viaJson({ inputs: JSON.parse(inColumns(named)).outputs }),
      viaJson({ instances: JSON.parse(inRows(named)).predictions }),
      ports.map(({ name }) => inputTensorOf(name, dense)),
    ])
      expect(await received(tensors, ports)).toEqual(Object.fromEntries(named));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 150 });
});

test('what JSON has no word for is written as TensorFlow Serving writes it', () => {
  const tensor = (type, data) => [['x', toTensor({ type, shape: [data.length], data })]];
  expect(inColumns(tensor('float64', [Number.NaN, -Infinity, 2, 1e30]))).toBe('{"outputs":[NaN,-Infinity,2.0,1e+30]}');
  expect(inRows(tensor('int64', [2n ** 63n - 1n]))).toBe('{"predictions":[9223372036854775807]}');
});

test('float16 is read from the bits in half_val', () => {
  const dense = create(DenseSchema, { dtype: 19, shape: { sides: [{ size: 2n }] }, halves: [0x3c00, 0xc100] });
  expect([...inputTensorOf('x', dense).read().data]).toEqual([1, -2.5]);
});

test('any JSON gives whole tensors or a refusal', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(
        fc.nat(300),
        fc.double(),
        fc.bigInt(),
        fc.constantFrom(null, true, '', 'AA==', { b64: 'AA==' }, { b64: '*' }),
      ),
      { weight: 4, arbitrary: fc.array(tie('value'), { maxLength: 2 }) },
      fc.dictionary(fc.constantFrom('x', 'y', 'b64', '__proto__', 'constructor'), tie('value'), { maxKeys: 2 }),
    ),
  }));
  const bodies = fc.oneof(fc.record({ inputs: value }), fc.record({ instances: value }), fc.jsonValue());
  const property = fc.asyncProperty(bodies, fc.constantFrom(...TYPES), fc.boolean(), (body, type, hasTwo) => {
    const ports = (hasTwo ? ['x', 'y'] : ['x']).map((name) => ({ name, type, shape: [null, 2] }));
    return isSoundOrRefused(async () => received(readRequest(body, ports).tensors, ports));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

test('any TensorProto, whole or damaged, gives a whole tensor or a refusal', async () => {
  const few = (arbitrary) => fc.array(arbitrary, { maxLength: 2 });
  const size = fc.oneof({ weight: 8, arbitrary: fc.bigInt(0n, 2n) }, fc.constantFrom(-1n, 2n ** 31n, 2n ** 62n));
  const lists = { content: fc.uint8Array({ maxLength: 8 }), ints: few(fc.integer()), halves: few(fc.integer()) };
  const denses = fc.record(
    {
      dtype: fc.nat(24),
      shape: fc.record({ sides: few(fc.record({ size })) }),
      strings: few(fc.uint8Array()),
      ...lists,
    },
    { requiredKeys: ['dtype'] },
  );
  const property = fc.asyncProperty(denses, few(fc.tuple(fc.nat(), fc.nat(255))), (x, damage) => {
    const bytes = toBinary(QuestionSchema, create(QuestionSchema, { inputs: { x } }));
    for (const [index, byte] of damage) bytes[index % bytes.length] = byte;
    let inputs: object;
    try {
      ({ inputs } = parseMessage(bytes, QuestionSchema, DEFAULT_LIMITS));
    } catch {
      // The listener answers INVALID_ARGUMENT.
      return Promise.resolve();
    }
    const tensors = () => Object.entries(inputs).map(([name, dense]) => inputTensorOf(name, dense));
    return isSoundOrRefused(async () => received(tensors(), [{ name: 'x', type: 'float32' }]));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 2000 });
});
