# The page and the server both read this file.
name: boxes
modules: [../conformance/node-worker.js]
inputs: { image: image }
models:
  detector: /fixtures/blazeface.json
  classifier: /fixtures/resnet/model.safetensors
steps:
  found: { use: faces.detect, with: { model: detector }, in: { image: image } }
  things:
    forEach: found.faces
    steps:
      square: { use: test.square, in: { box: item.box } }
      crop: { use: image.crop, in: { image: image, box: square.box } }
      pixels: { use: image.toTensor, with: { model: classifier }, in: { image: crop.image } }
      guess:
        runOn: server
        steps:
          logits: { use: model.run, with: { model: classifier }, in: { input: pixels.tensor } }
          scores: { use: tensor.softmax, in: { tensor: logits.output } }
          best: { use: tensor.topK, with: { model: classifier, k: 2 }, in: { tensor: scores.tensor } }
        outputs: { labels: best.labels }
    outputs: { box: square.box, labels: guess.labels }
outputs: { things: things }
