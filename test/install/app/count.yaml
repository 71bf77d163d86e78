modules: [./steps.ts]
inputs: { image: image }
models:
  detector: ./public/detector.onnx
steps:
  found: { use: faces.detect, with: { model: detector }, in: { image: image } }
  counted: { use: list.count, in: { items: found.faces } }
outputs: { count: counted.count }
