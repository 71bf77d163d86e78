"""OVMS's stock nodes, written with OpenCV and NumPy. Reads a list of calls as JSON, and prints their results."""

import base64
import json
import sys

import cv2
import numpy as np

f32 = np.float32


def decode(value):
    if isinstance(value, dict) and "shape" in value:
        return np.frombuffer(base64.b64decode(value["data"]), value["type"]).reshape(value["shape"]).copy()
    return value


def encode(array):
    data = base64.b64encode(np.ascontiguousarray(array).tobytes()).decode()
    return {"type": str(array.dtype), "shape": list(array.shape), "data": data}


def to_hwc(image, layout):
    return np.ascontiguousarray(image[0].transpose(1, 2, 0) if layout == "NCHW" else image[0])


def to_tensor(picture, layout):
    picture = picture.reshape(*picture.shape[:2], -1)
    return (picture.transpose(2, 0, 1) if layout == "NCHW" else picture)[None]


def finish(part, p):
    resized = cv2.resize(part, (p["target_image_width"], p["target_image_height"]))
    grey = p.get("convert_to_gray_scale")
    return to_tensor(cv2.cvtColor(resized, cv2.COLOR_BGR2GRAY) if grey else resized, p["target_image_layout"])


def per_crop(rows, width, dtype=f32):
    return np.array(rows, dtype).reshape(-1, 1, width)


def crops(parts, p):
    empty = finish(np.zeros((1, 1, 3), f32), p)[None][:0]
    return np.stack([finish(part, p) for part in parts]) if parts else empty


def detections(detection, picture, p):
    height, width = picture.shape[:2]
    for row in detection[0, 0]:
        if int(row[0]) == 0 and row[2] >= f32(p["confidence_threshold"]):
            x1, y1, x2, y2 = (int(v) for v in row[3:] * np.array([width, height] * 2, f32))
            yield row, min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1)


def model_zoo_intel_object_detection(p, image, detection):
    picture = to_hwc(image, p["original_image_layout"])
    found = [d for d in detections(detection, picture, p) if p.get("filter_label_id", -1) in (-1, int(d[0][1]))]
    found = found[: p.get("max_output_batch", 100)]
    rows = [row for row, *_ in found]
    return {
        "images": crops([picture[max(y, 0) : max(y, 0) + h, max(x, 0) : max(x, 0) + w] for _, x, y, w, h in found], p),
        "coordinates": per_crop([row[3:] for row in rows], 4),
        "confidences": per_crop([row[2] for row in rows], 1),
        "label_ids": per_crop([row[1] for row in rows], 1, np.int32),
    }


def face_blur(p, image, detection):
    picture = to_hwc(image, p["original_image_layout"])
    size = p["gaussian_blur_kernel_size"]
    for _, x, y, w, h in detections(detection, picture, p):
        # In C++ a box is a view that knows the pixels round it. A NumPy slice does not, so the whole is blurred.
        box = np.s_[max(y, 0) : y + h, max(x, 0) : x + w]
        picture[box] = cv2.GaussianBlur(picture, (size, size), 0)[box]
    return {"image": finish(picture, p)}


def texts(parts, boxes, scores, p):
    return {
        "text_images": crops(parts, p),
        "text_coordinates": per_crop(boxes, 4, np.int32),
        "confidence_levels": per_crop(scores, 1),
    }


def horizontal_ocr(p, image, boxes):
    picture = to_hwc(image, p["original_image_layout"])
    rows = boxes[boxes[:, 4] >= f32(p["confidence_threshold"])][: p.get("max_output_batch", 100)]
    found = [(int(x1), int(y1), int(x2 - x1), int(y2 - y1)) for x1, y1, x2, y2, _ in rows]
    return texts([picture[y : y + h, x : x + w] for x, y, w, h in found], found, rows[:, 4], p)


def east_ocr(p, image, scores, geometry):
    picture = to_hwc(image, p["original_image_layout"])
    aw, ah = f32(p["box_width_adjustment"]), f32(p["box_height_adjustment"])
    cells = []
    for r, q in zip(*np.nonzero(scores[0, :, :, 0] >= f32(p["confidence_threshold"]))):
        top, right, bottom, left, angle = geometry[0, r, q]
        c, s, h, w = f32(np.cos(float(angle))), f32(np.sin(float(angle))), top + bottom, right + left
        corner = np.array([4 * q + int(c * right + s * bottom), 4 * r + int(c * bottom - s * right)])
        u, v = np.array([int(-s * h), int(-c * h)]), np.array([int(-c * w), int(s * w)])
        points = np.array([corner, corner + u, corner + v, corner + u + v])
        (x1, y1), (x2, y2) = points.min(0).tolist(), points.max(0).tolist()
        x1, y1 = max(0, int(x1 - (x2 - x1) * aw)), max(0, int(y1 - (y2 - y1) * ah))
        x2, y2 = min(picture.shape[1], int(x2 + (x2 - x1) * aw)), min(picture.shape[0], int(y2 + (y2 - y1) * ah))
        cells.append(((x1, y1, x2 - x1, y2 - y1), scores[0, r, q, 0], angle, h))
    # OpenCV's sort is stable, and OVMS prefers the later of two equal cells.
    cells.reverse()
    kept = cv2.dnn.NMSBoxes([cell[0] for cell in cells], [float(cell[1]) for cell in cells], 0, p["overlap_threshold"])
    cells = [cells[index] for index in kept][: p.get("max_output_batch", 100)]
    parts = []
    for (x, y, w, h), _, angle, text_height in cells:
        part = picture[y : y + h, x : x + w]
        if abs(np.degrees(angle)) > p["rotation_angle_threshold"]:
            turn = cv2.getRotationMatrix2D((w // 2, h // 2), -np.degrees(float(angle)), 1)
            rows = text_height * (1 + ah)
            first = int((h - rows) / 2)
            part = cv2.warpAffine(np.ascontiguousarray(part), turn, (w, h))[max(first, 0) : first + int(rows)]
        parts.append(part)
    return texts(parts, [cell[0] for cell in cells], [cell[1] for cell in cells], p)


def image_transformation(p, image):
    picture = to_hwc(image, p["original_image_layout"])
    source, target = p["original_image_color_order"], p["target_image_color_order"]
    if source != target:
        picture = cv2.cvtColor(picture, getattr(cv2, f"COLOR_{source}2{target}"))
    size = (p.get("target_image_width", picture.shape[1]), p.get("target_image_height", picture.shape[0]))

    def normalise(values):
        return (values - np.array(p.get("mean_values", 0), f32)) / np.array(p.get("scale_values", p.get("scale", 1)), f32)

    grows = size[0] * size[1] > picture.shape[0] * picture.shape[1]
    picture = cv2.resize(normalise(picture), size) if grows else normalise(cv2.resize(picture, size))
    return {"image": to_tensor(picture, p["target_image_layout"])}


def read_picture(p):
    picture = cv2.imread(p["path"], cv2.IMREAD_UNCHANGED).astype(f32)
    return {"image": to_tensor(cv2.resize(picture, (p["width"], p["height"])), "NHWC")}


def face_recognition(p):
    """Detects, crops and embeds, with OpenVINO running the two networks."""
    sys.modules["openvino_telemetry"] = None
    import openvino

    def network(path):
        compiled = openvino.Core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        return lambda pixels: compiled(np.ascontiguousarray(pixels.transpose(0, 3, 1, 2)))[0]

    image = read_picture(p)["image"]
    found = model_zoo_intel_object_detection(p, image, network(p["detector"])(image))
    embed = network(p["embedder"])
    return {
        "face_images": found["images"],
        "face_coordinates": found["coordinates"],
        "confidence_levels": found["confidences"],
        "face_tokens": per_crop([embed(crop) for crop in found["images"]], 512),
    }


results = [globals()[name](params, **inputs) for name, params, inputs in json.load(sys.stdin, object_hook=decode)]
json.dump(results, sys.stdout, default=encode)
