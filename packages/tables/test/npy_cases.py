"""Prints arrays as NumPy saves them, each with its values and with its plainest form."""
import base64, io, json
import numpy as np


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return base64.b64encode(file.getvalue()).decode()


cases = []
for code in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 U S".split():
    for shape in [(), (0, 3), (5,), (2, 3), (2, 3, 4)]:
        count = int(np.prod(shape))
        if code in "US":
            texts = [["a", "", "é😀", "two words", "Ā"][i % 5] for i in range(count)]
            plain = np.array(texts, "U").reshape(shape)
            array = plain if code == "U" else np.array([text.encode() for text in texts], "S").reshape(shape)
        else:
            array = plain = (np.arange(count) * 2.5 - (0 if code[0] in "ub" else 7)).astype(code).reshape(shape)
        for version, (order, layout) in zip([1, 2, 3, 1], ["<C", ">C", "<F", ">F"]):
            stored = array.astype(array.dtype.newbyteorder(order), order=layout)
            cases.append({
                "name": f"{order}{code} {shape} {layout}",
                "file": saved(stored, (version, 0)),
                "plain": saved(plain),
                "type": "string" if code in "US" else plain.dtype.name,
                "shape": shape,
                "values": plain.ravel().tolist(),
            })
refused = {
    "pickled": np.array([{}]),
    "structured": np.zeros(1, [("a", "f4")]),
    "<c8": np.zeros(1, "c8"),
    "<M8": np.zeros(1, "M8[s]"),
}
print(json.dumps({"cases": cases, "refused": {cause: saved(array) for cause, array in refused.items()}}))
