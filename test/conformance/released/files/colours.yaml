# Both models exist only in the mirror.
name: colours
inputs: { image: image }
models:
  net: { source: "hf:owner/colours/means.onnx", labels: [red, green, blue] }
  affine: gone/affine.onnx
steps:
  pixels: { use: image.toTensor, with: { model: net, mean: 0, scale: 1 }, in: { image: image } }
  means: { use: model.run, with: { model: net }, in: { input: pixels.tensor } }
  best: { use: tensor.topK, with: { model: net, k: 2 }, in: { tensor: means.output } }
  scaled: { use: model.run, with: { model: affine }, in: { input: means.output } }
outputs: { labels: best.labels, scaled: scaled.output }
