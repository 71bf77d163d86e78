# Ultra-Light-Fast-Generic-Face-Detector, an SSD whose graph decodes its own priors.
name: ssd-faces
inputs:
  image: image
models:
  detector: facedetector.onnx
steps:
  pixels:
    use: image.toTensor
    with: { model: detector, colour: rgb, mean: 127, scale: 128 }
    in: { image: image }
  raw:
    use: model.run
    with: { model: detector }
    in: { input: pixels.tensor }
  found:
    use: boxes.decodeSsd
    with: { minScore: 0.7, maxOverlap: 0.3, labels: [background, face] }
    in: { boxes: raw.boxes, scores: raw.scores, placement: pixels.placement }
outputs:
  detections: found.detections
