# Treats the whole image as one face, so that the gallery's commands need no photo and no real model.
name: people
modules: [whole-image.js]
inputs: { image: image }
models:
  embedder: embedder.onnx
steps:
  found: { use: own.wholeImage, in: { image: image } }
  people:
    forEach: found.boxes
    as: box
    steps:
      vector: { use: faces.embed, with: { model: embedder, mean: 127.5, scale: 0.0078125, colour: rgb }, in: { image: image } }
    outputs: { box: box, embedding: vector.embedding, space: vector.space }
outputs: { faces: people }
