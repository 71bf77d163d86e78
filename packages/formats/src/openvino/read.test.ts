import * as ort from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import { BIN, irOf, parameter, smallNet } from '../../../../test/oracles/openvino/tiny-ir';
import { modelFiles } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { toOnnxFile } from '../onnx/write';
import { readModel } from '../read-model';

async function read(xml, asked = {}, others = { 'net.bin': BIN }) {
  return (await readModel({ ...modelFiles(xml, others), name: 'net.xml' }, asked)).runnable;
}

async function run(runnable, values, shape) {
  const session = await ort.InferenceSession.create(toOnnxFile(runnable).bytes);
  const outputs = await session.run({ [runnable.inputs[0].name]: new ort.Tensor(Float32Array.from(values), shape) });
  await session.release();
  return [...outputs[runnable.outputs[0].name].data];
}

const refusal = (code, words) => ({ code, reason: expect.stringContaining(words) });
const XML = smallNet();

test('a small network gives the expected sums, under its names and layout', async () => {
  const runnable = await read(XML);
  expect(runnable).toMatchObject({
    inputs: [{ name: 'a,b', aliases: ['pixels'], shape: [1, 1, 2, 2], layout: 'NCHW' }],
    outputs: [{ name: 'sums', shape: [1, 8] }],
    batched: false,
  });
  expect(await run(runnable, [1, -2, 3, 4], [1, 1, 2, 2])).toEqual([2.5, 0, 6.5, 8.5, 0, 2.5, 0, 0]);
});

test.for([
  ['a byte-order mark and Windows line ends', `\uFEFF${XML.replaceAll('\n', '\r\n')}`],
  ['a blank first line', `\n${XML}`],
  ['no declaration', XML.replace(/<\?.*\?>/, '')],
  ['comments and single quotes', XML.replace('<layers>', '<layers><!-- edited -->').replaceAll('"', "'")],
  ['other letter case', XML.replace('"ReLU"', '"Relu"').replace('"true"', '"True"')],
])('%s changes nothing', async ([, xml]) => {
  expect(toOnnxFile(await read(xml)).bytes).toEqual(toOnnxFile(await read(XML)).bytes);
});

test('a tensor may have a name like those that the translation makes up', async () => {
  for (const name of ['Conv1', 'constant0', 'Relu4'])
    expect(await run(await read(XML.replace('"sums"', `"${name}"`)), [1, 1, 1, 1], [1, 1, 2, 2])).toContain(2.5);
});

describe('shapes', () => {
  test.for([
    [{ '*': [3] }, [3, 1, 2, 2], [3, 8]],
    [{ pixels: [1, 1, 5, 3] }, [1, 1, 5, 3], [1, 30]],
    [{ '*': [7], 'a,b': [null] }, [null, 1, 2, 2], [null, 8]],
    [{ pixels: [2, 1, null, null] }, [2, 1, null, null], [2, null]],
  ])('%j sets the ports', async ([shapes, input, output]) => {
    expect(await read(XML, { shapes })).toMatchObject({
      inputs: [{ shape: input }],
      outputs: [{ shape: output }],
      batched: input[0] === null,
    });
  });

  test('a file may leave lengths, or the rank, open', async () => {
    const ranged = await read(XML.replace('shape="1,1,2,2"', 'shape="1..8,1,?,-1"'));
    expect(ranged.inputs[0].shape).toEqual([null, 1, null, null]);
    const unranked = XML.replace('shape="1,1,2,2"', 'shape="..."');
    await expect(read(unranked)).rejects.toMatchObject(refusal('unsupported-model', 'unless "shapes" gives one'));
    expect((await read(unranked, { shapes: { pixels: [1, 1, 3, 3] } })).outputs[0].shape).toEqual([1, 18]);
  });

  test.for([
    [{ pixel: [2] }, 'invalid-config', 'Did you mean "pixels"?'],
    [{ '*': [1, 1, 2, 2, 2] }, 'invalid-config', '5 dimensions for "a,b", which has 4'],
    [{ '*': [1, 3] }, 'invalid-model', 'Give "shapes" that the network can take'],
  ])('%j is refused', async ([shapes, code, words]) => {
    await expect(read(XML, { shapes })).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

test.for([
  ['type="ReLU"', 'type="Proposal"', 'unsupported-model', 'the layer type "Proposal"'],
  ['type="ReLU" version="opset1"', 'type="ReLU" version="extension"', 'unsupported-model', '"ReLU of extension"'],
  ['strides=', 'shear="2" strides=', 'unsupported-model', 'the Convolution "conv": the attribute "shear"'],
  ['"numpy"', '"pdpd"', 'unsupported-model', 'auto_broadcast="pdpd"'],
  ['version="11"', 'version="7"', 'unsupported-model', 'IR version 7'],
  [/(?<=<\/?)net/g, 'graph', 'unsupported-model', 'starts with <graph>'],
  ['element_type="f32" offset="0"', 'element_type="u4" offset="0"', 'unsupported-model', 'element_type="u4"'],
  ['shape="1,1,2,2"', 'shape="1,1,99999,99999"', 'unsupported-model', 'as large as [1,1,99999,99999]'],
  ['offset="0"', 'offset="4000000000"', 'invalid-model', `of the .bin, which has ${BIN.length}`],
  ['shape="2,1,1,1"', 'shape="99999,99999,1,1"', 'invalid-model', '8 bytes cannot hold'],
  ['strides="1,1"', 'strides="one"', 'invalid-model', '"strides" should be numbers'],
  ['from-layer="0"', 'from-layer="5"', 'invalid-model', 'is in a cycle'],
  ['from-layer="0"', 'from-layer="55"', 'invalid-model', 'is not there'],
  [/<edge [^>]*>/, '', 'invalid-model', 'nothing is connected to an input of the layer "conv"'],
  ['layer id="1"', 'layer id="0"', 'invalid-model', 'the same id'],
  ['</layers>', '', 'invalid-model', 'not well formed'],
  ['<layers>', `${'<a>'.repeat(1e5)}<layers>`, 'invalid-model', 'nested too deeply'],
])('with %s as %s, the file is refused (%#)', async ([from, to, code, words]) => {
  await expect(read(XML.replace(from, to))).rejects.toMatchObject(refusal(code, words));
});

test("version 10 may keep its framework's attributes, and names a tensor after its layer too", async () => {
  const old = await read(XML.replace('version="11"', 'version="10"').replace('strides=', 'visualize="False" strides='));
  expect(old.outputs).toMatchObject([{ name: 'rows', aliases: ['sums'] }]);
});

test('an attribute too large for a float is infinite', async () => {
  const xml = irOf([parameter('2'), { type: 'Elu', from: [0], data: { alpha: '1e300' } }]);
  expect(await run(await read(xml), [1, -1], [2])).toEqual([1, -Infinity]);
});

test('a declared entity is not expanded', async () => {
  const xml = XML.replace('<net', '<!DOCTYPE net [<!ENTITY big "ha">]><net').replace('"sums"', '"&big;"');
  await expect(read(xml)).rejects.toMatchObject(refusal('invalid-model', '&big;'));
});

test('the .bin is named when it is missing, and not asked for when there are no weights', async () => {
  await expect(read(XML, {}, {})).rejects.toThrow('net.bin');
  expect((await read(irOf([parameter('2'), { type: 'ReLU', from: [0] }]), {}, {})).outputs).toHaveLength(1);
});

test('a network deeper than the call stack is written', async (context) => {
  needs(context, 'slow');
  const chain = Array.from({ length: 10_000 }, (_, index) => ({ type: 'Abs', from: [index] }));
  expect((await read(irOf([parameter('2'), ...chain]))).graph.nodes).toHaveLength(10_001);
});
