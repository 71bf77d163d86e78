"""Records what Ultralytics and transformers find, and exports tiny YOLO networks of random weights.

    pip install ultralytics==8.4.190 transformers==5.17.0 onnx
    YOLO_OFFLINE=1 python test/oracles/detectors/record-torch.py
"""

import json
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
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
    Image.fromarray(blocks.repeat(16, 0).repeat(16, 1)).save(RECORDED / "scene.png")
    return str(RECORDED / "scene.png")


def tiny_yolo(folder):
    (folder / "tiny.yaml").write_text(yaml.safe_dump(NETWORK))
    torch.manual_seed(1)
    yolo = YOLO(folder / "tiny.yaml", task="detect")
    for layer in yolo.model.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    head = yolo.model.model[-1]
    for boxes, classes in [(head.cv2, head.cv3), (head.one2one_cv2, head.one2one_cv3)]:
        # Boxes wide enough to overlap, and scores on both sides of the threshold.
        boxes[0][-1].bias.data.fill_(3.2)
        classes[0][-1].bias.data.fill_(-1.5)
        classes[0][-1].weight.data *= 4
    yolo.model.names = {0: "cat", 1: "dog", 2: "teddy bear"}
    yolo.model.eval()
    return yolo


def yolos(picture):
    found = {}
    for name, nms in {"raw": None, "nms": True, "end-to-end": False}.items():
        with tempfile.TemporaryDirectory() as folder:
            exported = tiny_yolo(Path(folder)).export(format="onnx", imgsz=128, nms=nms, simplify=False, max_det=64)
            shutil.move(exported, RECORDED / f"yolo-{name}.onnx")
            settings = {"imgsz": 128, "rect": False, "max_det": 64, "nms": False if nms is False else None}
            boxes = tiny_yolo(Path(folder)).predict(picture, verbose=False, **settings)[0].boxes
        found[name] = objects(boxes.xyxy, boxes.conf, boxes.cls)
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
