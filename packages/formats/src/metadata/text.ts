// How transformers and sentence-transformers say that a model's texts are prepared.
import type { SidecarFiles, TextSettings } from '@inferloom/core';
import { decodeText } from '@inferloom/core/text-file';
import * as z from 'zod/mini';
import type { ReadModel } from '../format';
import { ConfigFiles, unsupportedSetting } from './config-files';
import { settings } from './image-processor';
import { readSentenceModules, unsupportedModule } from './sentence-modules';

const TOKENISER_CONFIG = 'tokenizer_config.json';
/** The first set that a repository has makes its tokeniser. */
const VOCABULARIES = [
  ['tokenizer.json'],
  ['vocab.txt', 'added_tokens.json'],
  ['vocab.json', 'merges.txt', 'added_tokens.json'],
];
/** A tokeniser with no limit states 1e30. */
const NO_LIMIT = 1e9;
const SIGLIP_POSITIONS = 64;

const length = z.number().check(z.gte(1));
const configSchema = settings({
  model_type: z.string(),
  max_position_embeddings: length,
  pad_token_id: z.int(),
  text_config: settings({ max_position_embeddings: length }),
});

/** `tokeniser` is empty if no file beside the model holds one. */
export async function readTextSettings(own: SidecarFiles, model: ReadModel): Promise<TextSettings> {
  const files = new ConfigFiles(own, { areSidecars: true });
  const [tokeniser, config = {}, sentences = {}, modules] = await Promise.all([
    readTokeniser(files),
    files.jsonIfPresent('config.json', configSchema),
    files.jsonIfPresent('sentence_bert_config.json', settings({ max_seq_length: length, do_lower_case: z.boolean() })),
    readSentenceModules(files),
  ]);
  const { model_max_length: stated } = tokeniser[TOKENISER_CONFIG]
    ? await files.json(TOKENISER_CONFIG, settings({ model_max_length: length }))
    : {};
  const positions = positionsOf(config);
  const maxLength = Math.min(sentences.max_seq_length ?? stated ?? NO_LIMIT, positions ?? NO_LIMIT);

  const outputs = model.runnable.format === 'onnx' ? model.runnable.outputs : [];
  const isPooled = model.format === 'safetensors' || outputs.some(({ name }) => name === 'sentence_embedding');
  if (modules && !isPooled) {
    const lacking = modules.layers.find(({ kind }) => kind !== 'Normalize');
    if (lacking) throw unsupportedModule(lacking.kind);
    if (modules.truncateTo)
      throw unsupportedSetting('truncate_dim', modules.truncateTo, 'config_sentence_transformers.json');
  }
  return {
    tokeniser,
    maxLength: maxLength < NO_LIMIT ? Math.floor(maxLength) : undefined,
    // An export may be of a family that goes past them.
    positions: model.format === 'safetensors' ? positions : undefined,
    padding: isSiglip(config) ? 'max' : undefined,
    lowerCase: sentences.do_lower_case,
    pooling: isPooled ? undefined : modules?.pooling,
    prompts: modules?.prompts,
    defaultPrompt: modules?.defaultPrompt,
  };
}

const isSiglip = ({ model_type: type = '' }: z.output<typeof configSchema>): boolean => type.startsWith('siglip');

/** How many tokens the encoder has positions for. RoBERTa and MPNet count theirs from after the padding's id. */
function positionsOf(config: z.output<typeof configSchema>): number | undefined {
  const { model_type: type = '', max_position_embeddings: positions, pad_token_id: padId = 1 } = config;
  if (isSiglip(config)) return config.text_config?.max_position_embeddings ?? positions ?? SIGLIP_POSITIONS;
  return positions && /roberta|camembert|mpnet/.test(type) ? positions - padId - 1 : positions;
}

async function readTokeniser(files: ConfigFiles): Promise<Record<string, string>> {
  const read = async (names: string[]): Promise<Record<string, string>> => {
    const found = await Promise.all(names.map((name) => files.bytesIfPresent(name)));
    return Object.fromEntries(
      names.flatMap((name, i) => (found[i] ? [[name, decodeText(found[i], name, 'invalid-model')]] : [])),
    );
  };
  for (const [main = '', ...others] of VOCABULARIES) {
    const vocabulary = await read([main]);
    if (vocabulary[main])
      return { ...vocabulary, ...(await read([...others, TOKENISER_CONFIG, 'special_tokens_map.json'])) };
  }
  return {};
}
