import { zipSync } from 'fflate';

const CONF = 'org.deeplearning4j.nn.conf';

const text = (value: string) => Buffer.concat([Buffer.from([0, value.length]), Buffer.from(value)]);
const int32 = (...numbers: number[]) => Buffer.from(Int32Array.from(numbers).buffer).swap32();
const int64 = (...numbers: number[]) => Buffer.from(BigInt64Array.from(numbers, BigInt).buffer).swap64();

/** A row vector as `Nd4j.write` stores it, today or in 0.9.1. */
export function storedRow(numbers: number[], mode = 'MIXED_DATA_TYPES') {
  const isOld = mode === 'HEAP';
  const [whole, type] = isOld ? [int32, 'INT'] : [int64, 'LONG'];
  const header = [text(mode), whole(8), text(type), whole(2, 1, numbers.length, 1, 1, isOld ? 0 : 8192, 1, 99)];
  const floats = Buffer.from(Float32Array.from(numbers).buffer).swap32();
  return Buffer.concat([...header, text(mode), whole(numbers.length), text('FLOAT'), floats]);
}

export function zipOf(configuration: object, coefficients: Uint8Array, others: Record<string, Uint8Array> = {}) {
  const json = Buffer.from(JSON.stringify(configuration));
  return zipSync({ 'configuration.json': json, 'coefficients.bin': coefficients, ...others });
}

/** An output layer with no activation. `changes` replace its keys. */
export const linearLayer = (nin: number, changes = {}) => ({
  '@class': `${CONF}.layers.OutputLayer`,
  layerName: 'sum',
  activationFn: { '@class': 'org.nd4j.linalg.activations.impl.ActivationIdentity' },
  lossFn: { '@class': 'org.nd4j.linalg.lossfunctions.impl.LossMSE' },
  hasBias: true,
  nin,
  nout: 1,
  ...changes,
});

/** Gives 2a + 3b + 1 for the row [a, b]. */
export const sequentialZip = (changes = {}) =>
  zipOf({ confs: [{ layer: linearLayer(2, changes) }], inputPreProcessors: {} }, storedRow([2, 3, 1]));

/** The same sum as a graph from "in" to "out", saved as 0.9.1 did. */
export function oldGraphZip() {
  const layer = {
    output: { layerName: 'out', activationFn: { Identity: {} }, lossFn: { LossMSE: {} }, nin: 2, nout: 1 },
  };
  const graph = {
    networkInputs: ['in'],
    networkOutputs: ['out'],
    vertexInputs: { out: ['in'] },
    vertices: { out: { LayerVertex: { layerConf: { layer }, preProcessor: null } } },
  };
  return zipOf(graph, storedRow([2, 3, 1], 'HEAP'));
}

/** Passes one number through, after a normaliser with a mean of 10 and a deviation of 2. */
export function normalisedZip() {
  const opening = [text('NORMALIZER'), int32(1), text('STANDARDIZE'), Buffer.from([0])];
  const normaliser = Buffer.concat([...opening, storedRow([10]), storedRow([2])]);
  return zipOf({ confs: [{ layer: linearLayer(1) }] }, storedRow([1, 0]), { 'normalizer.bin': normaliser });
}
