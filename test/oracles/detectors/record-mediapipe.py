"""Makes tiny TFLite SSDs of random weights, and records what MediaPipe's tasks find with them and with the selfie segmenter.

    pip install mediapipe==0.10.21
    python test/oracles/detectors/record-mediapipe.py
"""

import json
from pathlib import Path

import flatbuffers
import mediapipe as mp
import numpy as np
from flatbuffers import flexbuffers
from mediapipe.tasks.metadata import schema_py_generated as schema
from mediapipe.tasks.python import BaseOptions, vision
from mediapipe.tasks.python.metadata.metadata_writers import metadata_info, metadata_writer
from mediapipe.tasks.python.metadata.metadata_writers import object_detector as writer
from PIL import Image

RECORDED = Path(__file__).parent / "recorded"
PHOTO = Path(__file__).parents[2] / "node_modules/@vladmandic/face-api/demo/sample2.jpg"
SELFIE = Path(mp.__file__).parent / "modules/selfie_segmentation/selfie_segmentation.tflite"
LABELS = ["cat", "dog", "teddy bear"]
SIDE, CELLS = 16, 4
BOXES = CELLS * CELLS
# y, x, height and width
ANCHORS = np.float32([[(y + 1.5) / 6, (x + 1.5) / 6, 0.45, 0.35] for y in range(CELLS) for x in range(CELLS)])
SCALES = {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 6.0}


def make(kind, **fields):
    made = kind()
    vars(made).update(fields)
    return made


def ssd(post_process=None):
    """One convolution gives the offsets, and another the scores."""
    random = np.random.default_rng(3)
    graph = make(schema.SubGraphT, tensors=[], operators=[], inputs=[0])
    model = make(schema.ModelT, version=3, subgraphs=[graph], buffers=[schema.BufferT()], operatorCodes=[])

    def tensor(shape, data=None):
        if data is not None:
            model.buffers.append(make(schema.BufferT, data=np.frombuffer(np.float32(data).tobytes(), np.uint8)))
        buffer = 0 if data is None else len(model.buffers) - 1
        graph.tensors.append(make(schema.TensorT, shape=list(shape), buffer=buffer, name=f"t{len(graph.tensors)}"))
        return len(graph.tensors) - 1

    def operator(name, inputs, shapes, custom=None, **fields):
        code = getattr(schema.BuiltinOperator, name)
        model.operatorCodes.append(make(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code, customCode=custom))
        outputs = [tensor(shape) for shape in shapes]
        graph.operators.append(make(schema.OperatorT, opcodeIndex=len(model.operatorCodes) - 1, inputs=inputs, outputs=outputs, **fields))
        return outputs

    def head(width, spread):
        stride = SIDE // CELLS
        shape = (width, stride, stride, 3)
        inputs = [pixels, tensor(shape, random.normal(0, spread, shape)), tensor([width], np.zeros(width))]
        options = make(schema.Conv2DOptionsT, strideW=stride, strideH=stride, padding=schema.Padding.VALID)
        cells = operator("CONV_2D", inputs, [[1, CELLS, CELLS, width]], builtinOptionsType=schema.BuiltinOptions.Conv2DOptions, builtinOptions=options)
        rows = [1, BOXES, width]
        return operator("RESHAPE", cells, [rows], builtinOptionsType=schema.BuiltinOptions.ReshapeOptions, builtinOptions=make(schema.ReshapeOptionsT, newShape=rows))

    pixels = tensor([1, SIDE, SIDE, 3])
    offsets, logits = head(4, 0.15), head(len(LABELS) + bool(post_process), 0.3)
    graph.outputs = offsets + logits
    if post_process:
        scores = operator("LOGISTIC", logits, [[1, BOXES, len(LABELS) + 1]])
        most = post_process["max_detections"]
        settings = {**SCALES, "num_classes": len(LABELS), "max_classes_per_detection": 1, "nms_score_threshold": 1e-8, **post_process}
        graph.outputs = operator(
            "CUSTOM", offsets + scores + [tensor(ANCHORS.shape, ANCHORS)], [[1, most, 4], [1, most], [1, most], [1]],
            custom="TFLite_Detection_PostProcess", customOptions=np.frombuffer(flexbuffers.Dumps(settings), np.uint8))
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    described = (builder.Output(), [127.5], [127.5], metadata_writer.Labels().add(LABELS))
    if post_process:
        return writer.MetadataWriter.create_for_models_with_nms(*described).populate()[0]
    anchors = writer.SsdAnchorsOptions(writer.FixedAnchorsSchema([writer.FixedAnchor(x, y, w, h) for y, x, h, w in ANCHORS]))
    decoding = writer.TensorsDecodingOptions(
        num_classes=len(LABELS), num_boxes=BOXES, num_coords=4, keypoint_coord_offset=0, num_keypoints=0,
        num_values_per_keypoint=2, apply_exponential_on_box_size=True, sigmoid_score=True, **SCALES)
    order = metadata_info.RawDetectionOutputTensorsOrder.LOCATION_SCORE
    return writer.MetadataWriter.create_for_models_without_nms(*described, anchors, decoding, order).populate()[0]


def detect(name, model):
    (RECORDED / f"ssd-{name}.tflite").write_bytes(model)
    options = vision.ObjectDetectorOptions(BaseOptions(model_asset_buffer=bytes(model)), score_threshold=0.5)
    found = vision.ObjectDetector.create_from_options(options).detect(mp.Image.create_from_file(str(RECORDED / "tall.png"))).detections
    # It merges the classes of one box.
    pairs = sorted(((each.bounding_box, best) for each in found for best in each.categories), key=lambda pair: -pair[1].score)
    return [
        {"corners": [box.origin_x, box.origin_y, box.origin_x + box.width, box.origin_y + box.height],
         "score": round(best.score, 5), "class": LABELS.index(best.category_name)}
        for box, best in pairs]


def segment():
    """Every eighth level of the mask. The photo is thinned to the model's size, since each library resizes in its own way."""
    pixels = np.ascontiguousarray(np.asarray(Image.open(PHOTO))[::4, ::4][:256, :256])
    options = vision.ImageSegmenterOptions(BaseOptions(model_asset_buffer=SELFIE.read_bytes()))
    [mask] = vision.ImageSegmenter.create_from_options(options).segment(mp.Image(mp.ImageFormat.SRGB, pixels)).confidence_masks
    return (mask.numpy_view().squeeze()[::8, ::8] * 255).round().astype(int).flatten().tolist()


# A block of one colour for each of the model's pixels, so that it does not matter where in it a library samples.
blocks = np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
Image.fromarray(blocks.repeat(48, 0).repeat(32, 1)).save(RECORDED / "tall.png", optimize=True)
MODELS = {
    "fast": ssd({"max_detections": 6, "nms_iou_threshold": 0.25}),
    "regular": ssd({"max_detections": 40, "nms_iou_threshold": 0.25, "use_regular_nms": True, "detections_per_class": 100}),
    "anchors": ssd(),
}
found = {name: detect(name, model) for name, model in MODELS.items()}
(RECORDED / "mediapipe.json").write_text(json.dumps({"ssd": found, "selfie": segment()}) + "\n")
