import { createPipeline, type Tensor } from 'inferloom';
import { train } from 'inferloom/train';

export interface Classifier {
  /** The ONNX file. */
  file: Blob;
  /** The probability of each label. */
  classify(embedding: Float32Array): Promise<Map<string, number>>;
  dispose(): Promise<void>;
}

/** Trains on embeddings, and loads the result as any model is loaded. */
export async function teach(vectors: Float32Array[], names: string[], signal: AbortSignal): Promise<Classifier> {
  // An embedding needs no hidden layer. Frames of one recording are too alike for held-out ones to test anything.
  const options = { hidden: [], validation: 0, epochs: 40, signal };
  const { model, labels = [] } = await train({ vectors, labels: names }, options);
  const file = new Blob([model]);
  const pipeline = await createPipeline({
    inputs: { vector: 'tensor' },
    models: { taught: { source: model } },
    steps: { run: { use: 'model.run', with: { model: 'taught' }, in: { vector: 'vector' } } },
    outputs: { probabilities: 'run.probabilities' },
  });
  return {
    file,
    async classify(data) {
      const { probabilities } = await pipeline.run({ vector: { shape: [1, data.length], data } });
      return new Map(labels.map((label, index) => [label, Number((probabilities as Tensor).data[index])]));
    },
    dispose: () => pipeline.dispose(),
  };
}
