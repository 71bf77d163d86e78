"""Calls servers with the unmodified Client of konduit on PyPI, and with NumPy and pyarrow. Any fault raises."""

import importlib.util
import io
import json
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import requests
from numpy.testing import assert_array_equal
from PIL import Image

# The package's own __init__ needs Konduit's JAR.
sys.modules["konduit"] = importlib.util.module_from_spec(importlib.util.find_spec("konduit"))
from konduit.client import Client  # noqa: E402

ports = json.loads(sys.argv[1])
x = np.arange(6, dtype=np.float64).reshape(2, 3)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def arrow(table, new=pa.ipc.new_file):
    def write(file):
        with new(file, table.schema) as writer:
            writer.write_table(table, max_chunksize=1)

    return saved(write)


def post(server, path, array, accept="application/octet-stream"):
    files = {"x": saved(lambda file: np.save(file, array))}
    response = requests.post(f"http://localhost:{ports[server]}{path}", files=files, headers={"Accept": accept})
    assert response.status_code == 200, response.text
    return response.content


def several_steps():
    wanted = 2 * (x + 1) + 1
    client = Client(ports["steps"])
    assert_array_equal(client.predict(x), wanted)
    assert_array_equal(client.predict({"x": np.asfortranarray(x)}), wanted)
    assert_array_equal(client.predict({"x[0]": x[0], "x[1]": x[1]}), wanted)
    assert_array_equal(Client(ports["steps"], input_data_format="JSON").predict({"a": x.tolist()}), wanted)
    assert_array_equal(np.load(io.BytesIO(Client(ports["steps"], output_data_format="RAW").predict(x))), wanted)
    frame = Client(ports["steps"], prediction_type="ARROW", output_data_format="ARROW").predict(x)
    assert_array_equal(np.stack(frame["y"]), wanted)
    answer = Client(ports["steps"], prediction_type="JSON", output_data_format="JSON").predict(x)
    assert answer["y"]["ndArray"] == {"dataType": "FLOAT", "shape": [2, 3], "data": wanted.ravel().tolist()}
    try:
        client.predict({"x": b"not an array"})
    except Exception as error:
        assert "400" in str(error), error
    else:
        raise AssertionError("a bad file was answered")


def several_outputs():
    arrays = Client(ports["outputs"], prediction_type="NUMPY").predict(x)
    assert list(arrays) == ["same", "total"]
    assert_array_equal(arrays["same"], x)
    assert arrays["total"] == 15
    assert np.load(io.BytesIO(Client(ports["outputs"]).predict(x)["total"])) == 15
    frames = Client(ports["outputs"], prediction_type="ARROW").predict(x)
    assert_array_equal(np.stack(frames["same"]["same"]), x)
    assert frames["total"]["total"].tolist() == [15]


def pictures():
    picture = saved(lambda file: Image.new("RGB", (8, 8), (10, 20, 30)).save(file, "PNG"))
    answer = Client(ports["pictures"], input_data_format="IMAGE").predict({"photo": picture})
    assert list(answer) == ["means", "brightest"], answer
    # Konduit's pictures are blue first.
    assert answer["means"]["ndArray"]["data"] == [30, 20, 10]


def tables():
    frame = pd.DataFrame({"word": pd.Categorical(["a", "é"]), "count": [2, 3]}, index=[7, 5])
    wanted = {"length": [2.0, 3.0], "repeated": ["aa", "ééé"]}
    client = Client(ports["tables"], input_data_format="ARROW")
    for new in (pa.ipc.new_file, pa.ipc.new_stream):
        assert client.predict({"default": arrow(pa.Table.from_pandas(frame), new)}).to_dict("list") == wanted
    rows = frame.to_dict("records")
    assert Client(ports["tables"], input_data_format="JSON").predict(rows).to_dict("list") == wanted


def other_readers():
    for name in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split():
        array = x.astype(name)
        entries = zipfile.ZipFile(io.BytesIO(post("outputs", "/arrow/numpy", array)))
        tensor = pa.ipc.read_tensor(pa.BufferReader(entries.read("same"))).to_numpy()
        assert_array_equal(tensor, array, strict=True)
    entries = zipfile.ZipFile(io.BytesIO(post("outputs", "/raw/numpy", x)))
    assert_array_equal(np.load(entries.open("same")), x, strict=True)


def nd4j(path):
    with open(path, "rb") as file:
        assert_array_equal(Client(ports["steps"], input_data_format="ND4J").predict({"x": file}), 2 * (x + 1) + 1)


def grpc(asked, answered):
    import grpc

    with grpc.insecure_channel(f"127.0.0.1:{ports['grpc']}") as channel, open(asked, "rb") as file:
        answer = channel.unary_unary("/ai.konduit.serving.Inference/predict")(file.read())
    with open(answered, "wb") as file:
        file.write(answer)


for name, *arguments in json.loads(sys.argv[2]):
    globals()[name](*arguments)
