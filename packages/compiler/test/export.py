"""Exports well-known architectures: export.py FOLDER [NAME...].

It needs torch, torchvision, timm and transformers, and ultralytics for YOLO. The transformers are downloaded from the
hub. The others have seeded random weights.
"""

import sys
from pathlib import Path

import timm
import torch
from torch import nn
from torchvision import models


class Outputs(nn.Module):
    def __init__(self, model, run):
        super().__init__()
        self.model, self.run = model, run

    def forward(self, *inputs):
        return self.run(self.model, *inputs)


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


def pyramid():
    model = models.detection.backbone_utils.resnet_fpn_backbone(backbone_name="resnet18", weights=None)
    return Outputs(model, lambda model, x: tuple(model(x).values()))


def deeplab():
    model = models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)
    return Outputs(model, lambda model, x: model(x)["out"])


class UNet(nn.Module):
    def __init__(self, widths=(16, 32, 64, 128, 256)):
        super().__init__()

        def block(inputs, outputs):
            layers = lambda count: [nn.Conv2d(count, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()]
            return nn.Sequential(*layers(inputs), *layers(outputs))

        rising = widths[-2::-1]
        self.downs = nn.ModuleList(map(block, (3, *widths), widths))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in rising)
        self.joins = nn.ModuleList(block(2 * width, width) for width in rising)
        self.head = nn.Conv2d(widths[0], 1, 1)

    def forward(self, x):
        skips = []
        for down in self.downs:
            skips.append(down(nn.functional.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for up, join in zip(self.ups, self.joins):
            x = join(torch.cat([up(x), skips.pop()], 1))
        return self.head(x).sigmoid()


def from_hub(kind, name, *outputs):
    import transformers

    model = getattr(transformers, kind).from_pretrained(name)
    return Outputs(model, lambda model, *inputs: tuple(map(model(*inputs).get, outputs)))


RANDOM = {
    "mobilenet_v1": (lambda: timm.create_model("mobilenetv1_100"), 224),
    "mobilenet_v2": (models.mobilenet_v2, 224),
    "mobilenet_v3": (models.mobilenet_v3_small, 224),
    "tf_mobilenet_v3": (lambda: timm.create_model("tf_mobilenetv3_large_100"), 224),
    "efficientnet_b0": (models.efficientnet_b0, 224),
    "regnet_y": (models.regnet_y_400mf, 224),
    "resnext26": (lambda: timm.create_model("resnext26ts"), 256),
    "squeezenet": (models.squeezenet1_1, 224),
    "shufflenet": (models.shufflenet_v2_x1_0, 224),
    "convnext": (lambda: timm.create_model("convnext_atto"), 224),
    "deit": (lambda: timm.create_model("deit_tiny_patch16_224"), 224),
    "ssdlite": (ssdlite, 320),
    "yolov5n": (lambda: yolo("yolov5n.yaml"), 640),
    "yolov8n": (lambda: yolo("yolov8n.yaml"), 640),
    "yolo11n": (lambda: yolo("yolo11n.yaml"), 640),
    "pyramid": (pyramid, 320),
    "unet": (UNet, 256),
    "deeplab": (deeplab, 320),
}
# A side of 0 stands for text.
TRAINED = {
    "vit": (lambda: from_hub("AutoModelForImageClassification", "google/vit-base-patch16-224", "logits"), 224),
    "dinov2": (lambda: from_hub("AutoModel", "facebook/dinov2-small", "last_hidden_state"), 224),
    "detr": (lambda: from_hub("AutoModelForObjectDetection", "facebook/detr-resnet-50", "logits", "pred_boxes"), 320),
    "minilm": (lambda: from_hub("AutoModel", "sentence-transformers/all-MiniLM-L6-v2", "last_hidden_state"), 0),
}
FREE_SIZE = {"pyramid", "unet", "deeplab", "detr"}


def settled(model, side):
    """Sets batch norm's statistics from noise, so that signals neither fade nor grow."""
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.train()(torch.rand(4, 3, side, side))
    return model


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name in sys.argv[2:] or RANDOM | TRAINED:
    make, side = (RANDOM | TRAINED)[name]
    torch.manual_seed(1)
    model = settled(make(), side) if name in RANDOM else make()
    if side:
        inputs = {"x": torch.rand(1, 3, side, side)}
        free = {"x": {0: "batch", 2: "height", 3: "width"}} if name in FREE_SIZE else {}
    else:
        inputs = {"input_ids": torch.full((2, 9), 1000), "attention_mask": torch.ones(2, 9, dtype=torch.long).tril(7)}
        free = dict.fromkeys(inputs, {0: "batch", 1: "tokens"})
    options = {"input_names": list(inputs), "dynamic_axes": free, "dynamo": False, "opset_version": 17}
    torch.onnx.export(model.eval(), tuple(inputs.values()), folder / f"{name}.onnx", **options)
