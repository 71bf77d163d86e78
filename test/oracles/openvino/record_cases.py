"""Saves every case as an IR in a folder, with what OpenVINO gives for it: record_cases.py FOLDER"""

import json
import sys
from pathlib import Path

from oracle import ov, record

import openvino.opset13 as ops
from cases import arithmetic, detection, networks, sequences, shapes, windows  # noqa: F401
from cases.case import CASES

folder = Path(sys.argv[1])
records = []
for index, case in enumerate(CASES):
    try:
        parameters = [ops.parameter(array.shape, array.dtype, name=f"x{i}") for i, array in enumerate(case.inputs)]
        made = case.build(*parameters)
        outputs = made if isinstance(made, list) else made.outputs()
        model = ov.Model([each if isinstance(each, ov.Output) else each.output(0) for each in outputs], parameters)
        for i, output in enumerate(model.outputs):
            output.tensor.add_names({f"out{i}"})
        path = folder / f"{index}.xml"
        ov.save_model(model, path, compress_to_fp16=case.is_half)
        if case.edit:
            path.write_text(case.edit(path.read_text()))
        details = {"name": case.name, "path": path.name, "free": case.free, "tolerance": case.tolerance}
        records.append({**record(path, [case.inputs]), **details})
        if case.resized:
            again = {"name": f"{case.name}, reshaped", "isReshaped": True}
            records.append({**record(path, [case.resized], reshape=True), **details, **again})
    except Exception as error:
        raise RuntimeError(case.name) from error
(folder / "records.json").write_text(json.dumps(records))
