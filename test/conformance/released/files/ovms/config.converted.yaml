name: twice
inputs:
  rows: tensor
models:
  affine:
    source: ../ovms/affine/1/model.onnx
steps:
  read_rows:
    use: ovms.input
    with:
      name: rows
      type: float32
      shape: [ null, null, 3 ]
      layout: N?...
      split: true
    in: { tensor: rows }
  shards_of_request:
    use: ovms.demultiply
    in: { rows: read_rows.tensor }
  each_of_request:
    forEach: shards_of_request.indices
    as: index
    gather: stack
    steps:
      one_rows:
        use: tensor.at
        in: { tensor: read_rows.tensor, index: index }
      first:
        use: model.run
        with:
          model: affine
        in: { x: one_rows.tensor }
      second:
        use: model.run
        with:
          model: affine
        in: { x: first.y }
    outputs:
      twice: second.y
outputs:
  result: each_of_request.twice
