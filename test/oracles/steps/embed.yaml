name: embed
inputs: { text: "string[]" }
models:
  words: hf:Xenova/all-MiniLM-L6-v2/tokenizer.json
  encoder: hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx
steps:
  tokens: { use: text.tokenise, with: { tokeniser: words, maxLength: 256 }, in: { text: text } }
  encoded:
    use: model.run
    with: { model: encoder }
    in: { input_ids: tokens.ids, attention_mask: tokens.mask, token_type_ids: tokens.types }
  pooled: { use: text.pool, in: { tensor: encoded.last_hidden_state, mask: tokens.mask } }
  unit: { use: tensor.normalise, in: { tensor: pooled.tensor } }
outputs: { vectors: unit.tensor }
