import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { expect, test } from 'vitest';
import { errorOf, readFolder, runCompiled } from '../../../../test/oracles/architectures/run';
import { fileOf, filesOf, inputsOf, tensorsOf, variantNamed } from '../../../../test/oracles/architectures/tiny';

const [BERT, VIT, SIGLIP] = ['BERT as a cross-encoder', 'ViT', "SigLIP's text tower"];
const [DETR, DENSE] = ["DETR on transformers' ResNet", 'sentences by the first token, with dense layers'];

/** Reads a variant with more settings in some of its JSON files, or with other files. */
function readWith(name, changes = {}, options = {}) {
  const variant = variantNamed(name);
  const changed = Object.entries(changes).map(([file, more]) => [
    file,
    more.constructor === Object ? { ...variant.files[file], ...more } : more,
  ]);
  return readFolder({ ...filesOf(variant), ...Object.fromEntries(changed) }, options);
}
const tensorsIn = (name) => tensorsOf(variantNamed(name).files['model.safetensors']);
const run = async (name, bytes) =>
  (await runCompiled((await readWith(name, { 'model.safetensors': bytes })).runnable, inputsOf(variantNamed(name))))
    .logits;

test.for([
  ['gamma and beta', BERT, (name) => name.replace('Norm.weight', 'Norm.gamma').replace('Norm.bias', 'Norm.beta')],
  ['no prefix', BERT, (name) => name.replace('bert.', '')],
  [
    "transformers 5's names for ViT",
    VIT,
    (name) =>
      name
        .replace('encoder.layer.', 'layers.')
        .replace(/attention\.(q|k|v)(uery|ey|alue)/, '$1_proj')
        .replace('attention.output.dense', 'attention.o_proj')
        .replace('intermediate.dense', 'mlp.fc1')
        .replace('output.dense', 'mlp.fc2'),
  ],
  [
    'its names for DETR',
    DETR,
    (name) => name.replace('.conv_encoder', '').replace('out_proj', 'o_proj').replace('.fc', '.mlp.fc'),
  ],
])('weights are found under %s', async ([, variant, rename]) => {
  const logits = await run(variant, fileOf(tensorsIn(variant).map(([name, ...rest]) => [rename(name), ...rest])));
  expect(errorOf(logits, variantNamed(variant).outputs.logits)).toBeLessThan(1e-4);
});

const half = new DataView(new ArrayBuffer(2));
const bitsOf = (numbers) => new Uint32Array(numbers.buffer);
test.for([
  [
    'F16',
    (numbers) => Uint16Array.from(numbers, (x) => setFloat16(half, 0, x) ?? half.getUint16(0)),
    (numbers) => numbers.map((x) => setFloat16(half, 0, x) ?? getFloat16(half, 0)),
  ],
  [
    'BF16',
    (numbers) => Uint16Array.from(bitsOf(numbers), (bits) => bits >>> 16),
    (numbers) => bitsOf(numbers).map((bits) => bits & 0xffff0000),
  ],
])('%s gives what the same numbers give as F32', async ([dtype, encode, round]) => {
  const tensors = tensorsIn(VIT);
  expect(await run(VIT, fileOf(tensors, dtype, encode))).toEqual(await run(VIT, fileOf(tensors, 'F32', round)));
});

test.for([BERT, VIT, DETR, 'mobilenetv3_small_050'])('the weights of %s are views of its file', async (name) => {
  const files = filesOf(variantNamed(name));
  const { graph } = (await readFolder(files)).runnable;
  const copied = [...graph.constants.values()].filter(
    ({ bytes }) => bytes.buffer !== files['model.safetensors'].buffer,
  );
  expect(Math.max(...copied.map(({ bytes }) => bytes.length))).toBeLessThan(400);
});

test.for([
  [BERT, 'config.json', { position_embedding_type: 'relative_key' }],
  [BERT, 'config.json', { is_decoder: true }],
  [BERT, 'config.json', { hidden_act: 'mish' }],
  [BERT, 'config.json', { architectures: ['BertForTokenClassification'] }],
  [BERT, 'config.json', { pruned_heads: { 0: [1] } }],
  [BERT, 'config.json', { auto_map: { AutoModel: 'own.Model' } }],
  [BERT, 'config.json', { num_attention_heads: 3 }],
  [VIT, 'config.json', { quantization_config: { bits: 4 } }],
  [VIT, 'preprocessor_config.json', { image_processor_type: 'OwnImageProcessor' }],
  [DETR, 'config.json', { position_embedding_type: 'learned' }],
  [DETR, 'config.json', { architectures: ['DetrForSegmentation'] }],
  [DETR, 'config.json', { backbone: 'resnet50d', backbone_config: null }],
  [DENSE, '1_Pooling/config.json', { pooling_mode: 'lasttoken' }],
  [DENSE, '2_Dense/config.json', { use_residual: true }],
  ['mobilenetv3_small_050', 'config.json', { global_pool: 'max' }],
  ['mobilenetv3_small_050', 'config.json', { model_args: { act_layer: 'gelu' } }],
])('%s is refused by name, for %s with %j', async ([name, file, settings]) => {
  const [[setting, value]] = Object.entries(settings);
  await expect(readWith(name, { [file]: settings })).rejects.toMatchObject({
    code: 'unsupported-model',
    reason: `In ${file}, "${setting}" is ${JSON.stringify(value)}, which is not supported.`,
  });
});

test.for([
  [VIT, {}, 'text', 'does not embed texts. Name one of these: SigLIP, BERT'],
  [SIGLIP, {}, undefined, 'set the model\'s "embed"'],
  ["SigLIP's classifier", {}, 'text', "only SigLIP's image tower"],
  [VIT, { 'config.json': { num_hidden_layers: 1 } }, undefined, 'not supported: "layers.1.'],
  [VIT, { 'config.json': { num_hidden_layers: 1e9 } }, undefined, '"layers.2.norm1.weight" is missing'],
  [VIT, { 'config.json': { image_size: 32 } }, undefined, 'position_embeddings" is [1,10,16]'],
  [VIT, { 'config.json': { image_size: 1024 } }, undefined, 'position_embeddings" is [1,10,16]'],
  [VIT, { 'config.json': { image_size: 1032 } }, undefined, '16641 patches, and from 1 to 16384'],
  [DENSE, { 'modules.json': [{ type: 'own.Router', path: '' }] }, 'text', '"type" is "own.Router"'],
  [
    DENSE,
    {
      '1_Pooling/config.json': { include_prompt: false },
      'config_sentence_transformers.json': { prompts: { q: 'q: ' } },
    },
    'text',
    '"include_prompt" is false',
  ],
])('%s with %j and embed %s is refused', async ([name, changes, embed, words]) => {
  await expect(readWith(name, changes, { embed })).rejects.toThrow(words);
});

test.for([
  [BERT, {}, { postprocessing: { activation: 'sigmoid' } }],
  [BERT, { problem_type: 'regression' }, { postprocessing: { activation: 'none' } }],
  [VIT, { problem_type: 'multi_label_classification' }, { postprocessing: { activation: 'sigmoid' } }],
  [VIT, { id2label: { 0: 'a', 1: 'b', 2: 'c' } }, { labels: [...'abc'], postprocessing: { activation: 'softmax' } }],
  ["DistilBERT's classifier", {}, { labels: ['LABEL_0', 'LABEL_1'] }],
])('the labels and activation of %s with %j', async ([name, settings, expected]) => {
  expect(await readWith(name, { 'config.json': settings })).toMatchObject(expected);
});

test.for([
  [
    { size: 800, max_size: 1000 },
    { edges: { shortest: 800, longest: 1000 }, resize: 'stretch', filter: 'triangle' },
  ],
  [{ size: { shortest_edge: 480, longest_edge: 640 } }, { edges: { shortest: 480, longest: 640 } }],
  [{ size: { height: 480, width: 640 } }, { size: [640, 480] }],
])("DETR's preprocessing of %j", async ([processor, expected]) => {
  expect((await readWith(DETR, { 'preprocessor_config.json': processor })).preprocessing).toMatchObject(expected);
});

test.for([
  [BERT, {}, { tokeniser: {}, maxLength: 20, positions: 20 }],
  ["RoBERTa's classifier", {}, { tokeniser: {}, maxLength: 18, positions: 18 }],
  [SIGLIP, {}, { tokeniser: {}, maxLength: 20, positions: 20, padding: 'max' }],
  [
    BERT,
    { 'tokenizer.json': '{}', 'vocab.txt': 'a' },
    { tokeniser: { 'tokenizer.json': '{}' }, maxLength: 20, positions: 20 },
  ],
  [
    BERT,
    { 'vocab.txt': '\uFEFFa', 'tokenizer_config.json': '{"model_max_length":1e30}' },
    {
      tokeniser: { 'vocab.txt': 'a', 'tokenizer_config.json': '{"model_max_length":1e30}' },
      maxLength: 20,
      positions: 20,
    },
  ],
  [
    DENSE,
    {
      'sentence_bert_config.json': { max_seq_length: 8, do_lower_case: true },
      'config_sentence_transformers.json': { prompts: { query: 'query: ' }, default_prompt_name: 'query' },
    },
    {
      tokeniser: {},
      maxLength: 8,
      positions: 20,
      lowerCase: true,
      prompts: { query: 'query: ' },
      defaultPrompt: 'query',
    },
  ],
])('the text settings of %s with %j', async ([name, changes, expected]) => {
  expect((await readWith(name, changes, { embed: 'text', text: true })).text).toEqual(expected);
});
