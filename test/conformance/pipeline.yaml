inputs: { x: tensor }
models:
  net: ../../fixtures/affine-compiled.onnx
steps:
  net: { use: model.run, with: { model: net }, in: { x: x } }
outputs: { y: net.y }
