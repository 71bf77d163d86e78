inputs:
  x: tensor
models:
  model:
    source: ../ovms/affine/1/model.onnx
steps:
  from-request:
    use: konduit.request
    with:
      whole: records
      names:
        x:
          key: x
          type: tensor
          record: 0
    in: { x: x }
  1-onnx:
    use: konduit.runRecords
    with:
      model: model
      outputs: 1
    in: { records: from-request.values }
  to-response:
    use: konduit.response
    with:
      names:
        y:
          key: y
          type: tensor
          record: 0
    in: { values: 1-onnx.records }
outputs:
  y: to-response.tensors.y
