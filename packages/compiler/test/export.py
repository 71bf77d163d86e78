"""Exports well-known architectures with seeded random weights: export.py FOLDER [NAME...].

It needs torch, torchvision and timm, and ultralytics for YOLO. Nothing is downloaded.
"""

import sys
from pathlib import Path

import timm
import torch
from torchvision import models


class Outputs(torch.nn.Module):
    def __init__(self, model, run):
        super().__init__()
        self.model, self.run = model, run

    def forward(self, x):
        return self.run(self.model, x)


def yolo(config):
    from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel(config, verbose=False)
    return Outputs(model, lambda model, x: model(x) if model.training else model(x)[0])


def ssdlite():
    model = models.detection.ssdlite320_mobilenet_v3_large(weights_backbone=None)

    def run(model, x):
        heads = model.head(list(model.backbone(x).values()))
        return torch.cat([heads["bbox_regression"], heads["cls_logits"].softmax(-1)], -1)

    return Outputs(model, run)


NETWORKS = {
    "mobilenet_v1": (lambda: timm.create_model("mobilenetv1_100"), 224),
    "mobilenet_v2": (models.mobilenet_v2, 224),
    "mobilenet_v3": (models.mobilenet_v3_small, 224),
    "tf_mobilenet_v3": (lambda: timm.create_model("tf_mobilenetv3_large_100"), 224),
    "efficientnet_b0": (models.efficientnet_b0, 224),
    "regnet_y": (models.regnet_y_400mf, 224),
    "resnext26": (lambda: timm.create_model("resnext26ts"), 256),
    "squeezenet": (models.squeezenet1_1, 224),
    "ssdlite": (ssdlite, 320),
    "yolov5n": (lambda: yolo("yolov5n.yaml"), 640),
    "yolov8n": (lambda: yolo("yolov8n.yaml"), 640),
}


def settled(model, side):
    """Sets batch norm's statistics from noise, so that signals neither fade nor grow."""
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.train()(torch.rand(4, 3, side, side))
    return model.eval()


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name in sys.argv[2:] or NETWORKS:
    make, side = NETWORKS[name]
    torch.manual_seed(1)
    model, x = settled(make(), side), torch.rand(1, 3, side, side)
    torch.onnx.export(model, (x,), folder / f"{name}.onnx", input_names=["x"], dynamo=False, opset_version=17)
