import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

window.countFaces = async (models) => {
  const pipeline = await createPipeline(faces(), { models });
  return (await pipeline.run({ image: '/fixtures/group.jpg' })).faces.length;
};

window.embedText = async (models) => {
  const pipeline = await createPipeline({
    inputs: { text: 'string' },
    models,
    steps: {
      tokens: { use: 'text.tokenise', with: { tokeniser: 'words' }, in: { text: 'text' } },
      encoded: {
        use: 'model.run',
        with: { model: 'encoder' },
        in: { input_ids: 'tokens.ids', attention_mask: 'tokens.mask', token_type_ids: 'tokens.types' },
      },
      pooled: { use: 'text.pool', in: { tensor: 'encoded.last_hidden_state', mask: 'tokens.mask' } },
    },
    outputs: { vector: 'pooled.tensor' },
  });
  return (await pipeline.run({ text: 'One sentence.' })).vector.data.length;
};
