name: groups
inputs: { image: image }
models:
  finder:
    {
      source: "hf:someone/finder/model.onnx",
      sha256: "abababababababababababababababababababababababababababababababab",
    }
  describer: { source: ./models/describer.onnx }
steps:
  seen:
    use: faces.detect
    with: { model: finder, minScore: 0.8 }
    in: { image: image }
  each:
    forEach: seen.faces
    as: one
    steps:
      aligned: { use: faces.align, in: { image: image, landmarks: one.landmarks } }
      described: { use: faces.embed, with: { model: describer }, in: { image: aligned.image }, runOn: auto }
    outputs: { box: one.box, score: one.score, embedding: described.embedding }
outputs: { faces: each }
