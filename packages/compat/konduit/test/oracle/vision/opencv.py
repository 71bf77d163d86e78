"""Gives the responses of Konduit's image steps, whose library is not published: OpenCV's own calls, with the arguments that
Konduit's source works out. It covers the recorded cases and no more."""
import base64
import json
import sys

import cv2
import numpy as np

BGR = {"lime": (0, 255, 0), "red": (0, 0, 255), "blue": (255, 0, 0), "yellow": (0, 255, 255), "white": (255,) * 3}
BGR |= {"rgb(255,255,255)": (255,) * 3, "rgb(1,2,3)": (3, 2, 1)}
# The first of `new Random(12345).nextInt(255)`, as red, green and blue. record.js passes them in.
PALETTE = np.reshape(json.loads(sys.argv[1]), (-1, 3))[:, ::-1]


def read(value):
    if isinstance(value, list):
        return [read(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "@ImageData" in value:
        return cv2.imdecode(np.frombuffer(base64.b64decode(value["@ImageData"]), np.uint8), cv2.IMREAD_COLOR)
    if "@NDArrayType" in value:
        kind = np.float32 if value["@NDArrayType"] == "FLOAT" else np.int32
        return np.frombuffer(base64.b64decode(value["@NDArrayDataBase64"]), kind).reshape(value["@NDArrayShape"])
    return value


def write(image):
    return {"@ImageFormat": "PNG", "@ImageData": base64.b64encode(cv2.imencode(".png", image)[1]).decode()}


listed = lambda value: value if isinstance(value, list) else [value]
each = lambda value, change: [change(item) for item in value] if isinstance(value, list) else change(value)
size = lambda image: np.array(image.shape[1::-1])
nearest = lambda numbers: np.floor(np.add(numbers, 0.5)).astype(int)
whole = lambda numbers: [int(number) for number in numbers]
xy = lambda point: np.array(point.get("@Coords") or point["coords"], float)
notes = lambda shape: {key: shape[key] for key in ("label", "probability") if key in shape}
cut = lambda image, x, y, w, h: image[y : y + h, x : x + w]


def ends(box):
    if "@cx" in box:
        return np.array([box["@cx"], box["@cy"]]) + np.outer([-0.5, 0.5], [box["@w"], box["@h"]])
    return np.array([[box.get(key, box.get(key[1:])) for key in keys] for keys in (("@x1", "@y1"), ("@x2", "@y2"))])


def centred(centre, sides, box):
    return {"@cx": centre[0], "@cy": centre[1], "@w": sides[0], "@h": sides[1], **notes(box)}


def region(step, sides):
    """The cases' configs all ask for a square."""
    margin = (sides - min(sides)) // 2 if "imageToNDArrayConfig" in step else np.zeros(2)
    return np.array([margin, sides - margin]) / sides


def pixels(fractions, step, sides):
    start, end = region(step, sides)
    return (start + (end - start) * fractions) * sides


point_pixels = lambda point, step, sides: pixels(xy(point), step, sides) if xy(point)[0] < 1 else xy(point)


def RELATIVE_TO_ABSOLUTE(step, data):
    sides = size(data["image"]) if "imageName" in step else np.array([step["imageW"], step["imageH"]])

    def convert(shape):
        if "@Coords" in shape:
            return {**shape, "@Coords": list(point_pixels(shape, step, sides))}
        start, end = pixels(ends(shape), step, sides)
        return centred((start + end) / 2, end - start, shape) if ends(shape).mean() < 1 else shape

    return data | {key: each(data[key], convert) for key in step.get("toConvert", data)}


def IMAGE_RESIZE(step, data):
    def resize(image):
        w, h = size(image)
        to = step.get("width") or round(w / h * step["height"]), step.get("height") or round(step["width"] * h / w)
        if step.get("aspectRatioHandling") == "CENTER_CROP":
            kept = int(to[0] / to[1] * h)
            image = cut(image, (w - kept) // 2, 0, kept, h)
        if step.get("aspectRatioHandling") == "PAD":
            spare = round(w * to[1] / to[0]) - h
            image = cv2.copyMakeBorder(image, spare // 2, spare - spare // 2, 0, 0, cv2.BORDER_CONSTANT)
        return cv2.resize(image, to)

    return data | {key: each(data[key], resize) for key in step.get("inputNames", data)}


def IMAGE_CROP(step, data):
    given = step.get("cropBox") or step.get("cropPoints") or data[step["cropName"]]
    corners = np.array([xy(point) for point in given]) if isinstance(given, list) else ends(given)

    def crop(image):
        start, end = nearest(corners * (1 if step.get("coordsArePixels") else size(image)))
        return cut(np.pad(image, ((9, 9), (9, 9), (0, 0))), *(start + 9), *(end - start))

    key = "image" if "image" in data else "several"
    return data | {key: each(data[key], crop)}


def EXTRACT_BOUNDING_BOX(step, data):
    image, key = data["image"], step.get("bboxName", "boxes")

    def extract(box):
        start, end = pixels(ends(box), step, size(image))
        sides, ratio = end - start, step.get("aspectRatio")
        if ratio:
            sides = np.maximum(sides, [sides[1] * ratio, sides[0] / ratio])
        crop = cut(image, *nearest((start + end - sides) / 2), *nearest(sides))
        return cv2.resize(crop, (step["resizeW"], step["resizeH"])) if "resizeW" in step else crop

    others = {name: data[name] for name in data if name not in ("image", key) and step.get("keepOtherFields", True)}
    return others | {step.get("outputName", "image"): each(data[key], extract)}


def GRAY_SCALE(step, data):
    return data | {"image": cv2.cvtColor(cv2.cvtColor(data["image"], cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)}


def crossings(step, data):
    scale = 1 if step.get("coordsArePixels") else size(data["image"])
    a, b, c, d = (xy(point) * scale for point in step.get("points") or data["corners"])
    rows = [np.linspace(*pair, step["gridX"] + 1) for pair in zip(*np.linspace([a, b], [c, d], step["gridY"] + 1).swapaxes(0, 1))]
    return np.array(rows)


def CROP_GRID(step, data):
    at, image, crops, boxes = crossings(step, data), data["image"], [], []
    for row, column in np.ndindex(step["gridY"], step["gridX"]):
        corners = at[row : row + 2, column : column + 2].reshape(4, 2)
        (x, y), (w, h) = corners.min(0), whole(np.ptp(corners, axis=0))
        if "aspectRatio" in step:
            y, h = y - (int(w / step["aspectRatio"]) - h) / 2, int(w / step["aspectRatio"])
        y, h = (0, int(h + y)) if y < 0 else (y, h)
        h = len(image) - int(y) if y + h > len(image) else h
        crops.append(cut(image, int(x), int(y), w, h))
        boxes.append(dict(zip(("@x1", "@y1", "@x2", "@y2"), np.ravel([[x, y], [x + w, y + h]] / size(image)))))
    result = {step.get("outputName", "crops"): crops} | ({"cells": boxes} if "boundingBoxName" in step else {})
    return (data if step.get("keepOtherFields") else {}) | result


def DRAW_GRID(step, data):
    at, image = crossings(step, data).astype(int), data["image"].copy()
    for lines in (at, at.swapaxes(0, 1)):
        for line in lines[[0, -1]]:
            cv2.line(image, whole(line[0]), whole(line[-1]), BGR[step.get("borderColor", "lime")], step.get("borderThickness", 1))
    for line in [*at[1:-1], *at.swapaxes(0, 1)[1:-1]]:
        cv2.line(image, whole(line[0]), whole(line[-1]), BGR[step.get("gridColor", "lime")], 1)
    return data | {"image": image}


CROP_FIXED_GRID, DRAW_FIXED_GRID = CROP_GRID, DRAW_GRID


def PERSPECTIVE_TRANSFORM(step, data):
    source = np.float32([xy(point) for point in step.get("sourcePoints") or data["corners"]])
    corners = lambda sides: np.array([[0, 0], [1, 0], [0, 1], [1, 1]], float) * sides
    move = lambda points: cv2.perspectiveTransform(np.array([points], float), matrix)[0]
    longest = lambda pairs: max(np.linalg.norm(source[a] - source[b]) for a, b in pairs)
    target = corners([longest([(0, 2), (1, 3)]), longest([(0, 1), (2, 3)])]) + source[0]
    target = np.float32([xy(point) for point in step["targetPoints"]] if "targetPoints" in step else target)
    matrix = cv2.getPerspectiveTransform(source, target)
    if "referenceImage" in step:
        matrix = cv2.getPerspectiveTransform(source, np.float32(target - move(corners(size(data["image"]))).min(0)))

    def transform(value):
        if isinstance(value, np.ndarray):
            return cv2.warpPerspective(value, matrix, whole(nearest(np.ptp(move(corners(size(value))), axis=0))))
        if "@Coords" in value:
            return {**value, "@Coords": list(move([xy(value)])[0])}
        return centred(move([ends(value).mean(0)])[0], np.ptp(ends(value), axis=0).tolist(), value)

    return data | {key: each(data[key], transform) for key in data if key != "corners"}


def DRAW_SEGMENTATION(step, data):
    classes, palette = data["classes"][0], np.uint8(PALETTE)
    for index, name in enumerate(step.get("classColors", [])):
        palette[index] = BGR[name]
    if "image" not in step:
        return {"image": palette[classes]}
    image = np.float32(data["image"])
    start, end = nearest(region(step, size(image)) * size(image))
    part = cut(image, *start, *(end - start))
    layer, mask = (cv2.resize(np.uint8(source), whole(end - start)) for source in (palette[classes], classes != 0))
    part[:] = cv2.accumulateWeighted(layer, part.copy(), step.get("opacity", 0.5), mask)
    return {step.get("outputName", "image"): np.uint8(image.round())}


def canvas(step, data):
    image = data["image"].copy() if "image" in step else np.zeros((step["height"], step["width"], 3), np.uint8)
    points = [point for key in step["points"] for point in listed(data[key])]
    return image, [(whole(point_pixels(point, step, size(image))), point.get("label")) for point in points]


def DRAW_POINTS(step, data):
    image, points = canvas(step, data)
    for centre, label in points:
        colour = step["classColors"][label] if label else step.get("noClassColor", "lime")
        cv2.circle(image, centre, step.get("radius", 5), BGR[colour], cv2.FILLED, cv2.LINE_AA)
    return data | {"image": image}


def DRAW_HEATMAP(step, data):
    (image, points), radius = canvas(step, data), step.get("radius", 15)
    spikes = np.zeros(image.shape[:2])
    for (x, y), _ in points:
        spikes[y, x] += 255
    heat = cv2.GaussianBlur(spikes, (8 * radius + 1,) * 2, radius, borderType=cv2.BORDER_CONSTANT)
    step["heat"] = heat = heat + step.get("fadingFactor", 0.9) * step.get("heat", 0)
    colours = cv2.applyColorMap(np.uint8((heat * 255 / heat.max()).round()), cv2.COLORMAP_TURBO)
    drawn = cv2.addWeighted(image, 1, colours, step.get("opacity", 0.5), 0) if "image" in step else colours
    return (data if step.get("keepOtherValues", True) else {}) | {step.get("outputName", "image"): drawn}


def rectangle(image, box, step, colour, thickness):
    start, end = pixels(ends(box), step, size(image))
    cv2.rectangle(image, whole([*start, *nearest(end - start)]), BGR[colour], thickness)


def DRAW_BOUNDING_BOX(step, data):
    image = data["image"].copy()
    for box in data.get("boxes") or [data["cat"]]:
        colour = step.get("classColors", {}).get(box["label"], step.get("color", "lime"))
        rectangle(image, box, step, colour, step.get("lineThickness", 1))
    if step.get("drawCropRegion"):
        rectangle(image, {"@x1": 0, "@x2": 1, "@y1": 0, "@y2": 1}, step, "blue", 1)
    return {"image": image}


def DRAW_FACE_KEY_POINTS(step, data):
    image, face = data["image"].copy(), data["img_bbox"][0]
    rectangle(image, face, step, "lime", 2)
    start, end = pixels(ends(face), step, size(image))
    for mark in data["marks"].reshape(-1, 2):
        cv2.circle(image, whole(start + mark * (end - start)), step["pointSize"], BGR["red"])
    return {"image": image}


responses = {}
for case in json.load(sys.stdin):
    [step] = case["pipeline"]["steps"]
    for request in case["requests"]:
        responses[case["name"]] = globals()[step["@type"]](step, {key: read(value) for key, value in request.items()})
json.dump(responses, sys.stdout, default=write)
