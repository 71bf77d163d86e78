"""Records what Ultralytics and transformers find, with a tiny YOLO of random weights and with random outputs of DETR.

    pip install ultralytics==8.4.190 transformers==5.17.0 onnx onnxruntime
    YOLO_OFFLINE=1 python test/oracles/detectors/record-torch.py
"""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import torch
import yaml
from PIL import Image
from transformers import DetrImageProcessor, RTDetrImageProcessor
from transformers.image_transforms import get_size_with_aspect_ratio
from ultralytics import YOLO
from ultralytics.engine import exporter

# It takes an export under 0.1 MB for a failure.
exporter.file_size = lambda path: 1

RECORDED = Path(__file__).parent / "recorded"
EXPORTS = Path(__file__).parents[3] / ".cache/yolo"
NETWORK = {
    "nc": 3,
    "reg_max": 1,
    "end2end": True,
    "backbone": [[-1, 1, "Conv", [8, 3, 2]]] * 5,
    "head": [[[3], 1, "Detect", ["nc"]]],
}


def objects(boxes, scores, classes):
    rows = [{"corners": [round(x, 2) for x in box], "score": round(score, 5), "class": int(each)}
            for box, score, each in zip(boxes.tolist(), scores.tolist(), classes.tolist())]
    return sorted(rows, key=lambda row: -row["score"])


def scene():
    """Blocks of one colour, which every library halves to the same pixels."""
    blocks = np.random.default_rng(1).integers(0, 256, (10, 16, 3), np.uint8)
    Image.fromarray(blocks.repeat(16, 0).repeat(16, 1)).save(RECORDED / "wide.png")
    return str(RECORDED / "wide.png")


def tiny_yolo():
    (EXPORTS / "tiny.yaml").write_text(yaml.safe_dump(NETWORK))
    torch.manual_seed(1)
    yolo = YOLO(EXPORTS / "tiny.yaml", task="detect")
    for layer in yolo.model.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    # Sets the batch norms, so that the signal does not fade.
    yolo.model.train()(torch.nn.functional.interpolate(torch.rand(8, 3, 16, 16), scale_factor=8))
    head = yolo.model.model[-1]
    for boxes, classes in [(head.cv2, head.cv3), (head.one2one_cv2, head.one2one_cv3)]:
        # Boxes wide enough to overlap, and scores on both sides of the threshold.
        boxes[0][-1].bias.data.fill_(3.2)
        classes[0][-1].bias.data.fill_(-1.5)
    yolo.model.names = {0: "cat", 1: "dog", 2: "teddy bear"}
    yolo.model.eval()
    return yolo


def yolos(picture):
    """For each form of export: its metadata, its output for the picture, and what Ultralytics finds."""
    found = {}
    EXPORTS.mkdir(parents=True, exist_ok=True)
    for name, nms in {"raw": None, "nms": True, "end-to-end": False}.items():
        exported = tiny_yolo().export(format="onnx", imgsz=128, nms=nms, simplify=False, max_det=64)
        path = str(shutil.move(exported, EXPORTS / f"{name}.onnx"))
        yolo, session = YOLO(path), onnxruntime.InferenceSession(path)
        [result] = yolo.predict(picture, verbose=False)
        [output] = session.run(None, {"images": yolo.predictor.preprocess([result.orig_img]).numpy()})
        metadata = session.get_modelmeta().custom_metadata_map
        found[name] = {
            "metadata": {key: metadata[key] for key in sorted(metadata) if key not in ["date", "docs", "license"]},
            "shape": output.shape,
            "output": [round(x, 5) for x in output.flatten().tolist()],
            "objects": objects(result.boxes.xyxy, result.boxes.conf, result.boxes.cls),
        }
    return found


def detrs():
    torch.manual_seed(2)
    logits = (torch.randn(1, 12, 4) * 2).round(decimals=2)
    boxes = torch.cat([torch.rand(1, 12, 2) * 0.6 + 0.2, torch.rand(1, 12, 2) * 0.3 + 0.1], -1).round(decimals=2)
    found = {name: [round(x, 2) for x in each.flatten().tolist()] for name, each in {"logits": logits, "boxes": boxes}.items()}
    outputs = SimpleNamespace(logits=logits, pred_boxes=boxes)
    for name, processor, threshold in [("softmax", DetrImageProcessor(), 0.5), ("sigmoid", RTDetrImageProcessor(), 0.85)]:
        [result] = processor.post_process_object_detection(outputs, threshold, [(160, 256)])
        found[name] = objects(result["boxes"], result["scores"], result["labels"])
    sizes = [(640, 480), (480, 640), (500, 500), (1000, 500), (1920, 1080), (333, 1001), (1300, 800), (4032, 3024), (3000, 7)]
    found["sizes"] = [[w, h, *get_size_with_aspect_ratio((h, w), 800, 1333)[::-1]] for w, h in sizes]
    return found


(RECORDED / "torch.json").write_text(json.dumps({"yolo": yolos(scene()), "detr": detrs()}) + "\n")
