inputs:
  image: image
models:
  model:
    source: ../konduit/means.onnx
steps:
  from-request:
    use: konduit.request
    with:
      whole: data
      names:
        image:
          key: image
          type: image
    in: { image: image }
  1-image_to_ndarray-images:
    use: konduit.images
    with:
      keys: [ image ]
      lists: none
      aspect: [ 4, 4 ]
    in: { data: from-request.values }
  1-image_to_ndarray:
    forEach: 1-image_to_ndarray-images.images
    steps:
      resized:
        use: konduit.resize
        with:
          size: [ 4, 4 ]
        in: { image: item.image, box: item.box }
      pixels:
        use: image.toTensor
        with:
          layout: nchw
          colour: rgb
          mean: [ 127.5 ]
          scale: [ 127.5 ]
        in: { image: resized.image }
    outputs:
      tensor: pixels.tensor
  1-image_to_ndarray-data:
    use: konduit.putImages
    with:
      names: [ pixels ]
      lists: none
      keeps: false
      type: float32
      batchAxis: true
      emptyShape: [ 0, 3, 4, 4 ]
    in: { data: from-request.values, found: 1-image_to_ndarray-images, tensors: 1-image_to_ndarray }
  2-onnx:
    use: konduit.runData
    with:
      model: model
      inputs: [ pixels ]
      outputs: [ means ]
    in: { data: 1-image_to_ndarray-data.data }
  3-classifier_output-scores:
    use: konduit.scores
    with:
      key: means
    in: { data: 2-onnx.data }
  3-classifier_output:
    use: tensor.argmax
    with:
      labels: [ red, green, blue ]
      unwrap: true
    in: { tensor: 3-classifier_output-scores.tensor }
  3-classifier_output-data:
    use: konduit.put
    with:
      keys:
        score: prob
        index: index
        label: label
      integers: [ index ]
    in: { data: 2-onnx.data, values: 3-classifier_output }
  to-response:
    use: konduit.response
    with:
      names:
        means:
          key: means
          type: tensor
        prob:
          key: prob
          type: json
        index:
          key: index
          type: json
        label:
          key: label
          type: json
    in: { values: 3-classifier_output-data.data }
outputs:
  means: to-response.tensors.means
  prob: to-response.values.prob
  index: to-response.values.index
  label: to-response.values.label
