protocol: HTTP
pipeline:
  steps:
    - "@type": IMAGE_TO_NDARRAY
      keys: [image]
      outputNames: [pixels]
      keepOtherValues: false
      config: { height: 4, width: 4, format: CHANNELS_FIRST, channelLayout: RGB, normalization: { type: SCALE } }
    - { "@type": ONNX, modelUri: means.onnx, inputNames: [pixels], outputNames: [means] }
    - { "@type": CLASSIFIER_OUTPUT, inputName: means, labels: [red, green, blue] }
