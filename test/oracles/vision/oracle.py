"""Answers a list of calls with OpenCV, Pillow and NumPy. JSON in and out; pictures are RGBA in base64."""
import base64
import json
import sys
import tempfile

import cv2
import numpy as np
import onnx
from PIL import Image


def read(image):
    rgba = np.frombuffer(base64.b64decode(image["data"]), np.uint8).reshape(image["height"], image["width"], 4)
    return np.ascontiguousarray(rgba[:, :, :3])


def write(rgb):
    rgba = np.asarray(Image.fromarray(np.asarray(rgb)).convert("RGBA"))
    return {"height": rgba.shape[0], "width": rgba.shape[1], "data": base64.b64encode(rgba.tobytes()).decode()}


def resize(image, width, height, name):
    if name == "bilinear":
        return write(cv2.resize(read(image), (width, height), interpolation=cv2.INTER_LINEAR))
    filters = {"nearest": Image.NEAREST, "triangle": Image.BILINEAR, "bicubic": Image.BICUBIC}
    # Pillow rounds between its two passes, and version 13 does not always go across first.
    across = Image.fromarray(read(image)).resize((width, image["height"]), filters[name])
    return write(across.resize((width, height), filters[name]))


def halve(image):
    return write(Image.fromarray(read(image)).reduce(2).crop((0, 0, image["width"] // 2, image["height"] // 2)))


def grey(image):
    return np.asarray(Image.fromarray(read(image)).convert("L")).ravel().tolist()


def flatten(image):
    size = image["width"], image["height"]
    over = Image.frombytes("RGBA", size, base64.b64decode(image["data"]))
    return write(Image.alpha_composite(Image.new("RGBA", size, "white"), over))


def warp(image, matrix, width, height):
    return write(cv2.warpAffine(read(image), np.reshape(matrix, (2, 3)).astype(float), (width, height)))


def similarity(source, target):
    rows = [row for p in source for row in ([p["x"], -p["y"], 1, 0], [p["y"], p["x"], 0, 1])]
    a, b, x, y = np.linalg.lstsq(np.array(rows), [p[key] for p in target for key in "xy"], rcond=None)[0]
    return [a, -b, x, b, a, y]


def nms(detections, overlap, across_classes):
    boxes = [[each["box"][key] for key in ("x", "y", "width", "height")] for each in detections]
    scores, classes = [each["score"] for each in detections], [each["class"] for each in detections]
    if across_classes:
        return np.ravel(cv2.dnn.NMSBoxes(boxes, scores, 0, overlap)).tolist()
    return np.ravel(cv2.dnn.NMSBoxesBatched(boxes, scores, classes, 0, overlap)).tolist()


def photo(path, longest):
    image = Image.open(path).convert("RGB")
    image.thumbnail((longest, longest))
    return write(image)


def open_recogniser(path):
    """OpenCV 5 refuses inputs that no node reads, which SFace's 8-bit file lists."""
    model = onnx.load(path)
    del model.graph.input[1:]
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, file.name)
        return cv2.FaceRecognizerSF.create(file.name, "")


def faces(image, detector, embedder=None):
    bgr = np.ascontiguousarray(read(image)[:, :, ::-1])
    _, rows = cv2.FaceDetectorYN.create(detector, "", bgr.shape[1::-1], 0.6, 0.3).detect(bgr)
    found = [{"box": row[:4].tolist(), "landmarks": row[4:14].tolist(), "score": float(row[14])} for row in rows]
    if embedder:
        recogniser = open_recogniser(embedder)
        for face, row in zip(found, rows):
            crop = recogniser.alignCrop(bgr, row)
            face["embedding"] = recogniser.feature(crop).ravel().tolist()
            face["swapped"] = recogniser.feature(np.ascontiguousarray(crop[:, :, ::-1])).ravel().tolist()
    return found


json.dump([globals()[name](*arguments) for name, *arguments in json.load(sys.stdin)], sys.stdout)
