"""MLServer runtimes for the benchmark's two pipelines, on onnxruntime or OpenVINO, and OpenCV."""
import asyncio
import base64
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import onnxruntime
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse

STRIDES = (8, 16, 32)
MIN_SCORE, MAX_OVERLAP = 0.6, 0.3
# By the side of an embedder's input: its template, and the mean and scale of its pixels.
EMBEDDERS = {
    150: ([47.55 + 46.6j, 100.5 + 46.6j, 74.01 + 76.56j, 50.41 + 103.02j, 97.61 + 103.02j], (122.782, 117.001, 104.298), 255),
    112: ([38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j], 0, 1),
}

# Requests run side by side, one a core, which is faster than sharing each one out.
cv2.setNumThreads(1)


def open_session(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class OnnxRuntimeModel:
    def __init__(self, path):
        self.session = open_session(path)
        self.input, self.shape = self.session.get_inputs()[0].name, self.session.get_inputs()[0].shape

    def run(self, outputs, batch):
        return self.session.run(outputs, {self.input: batch})


class OpenVinoModel:
    def __init__(self, path, streams):
        # Without this package, importing OpenVINO sends no usage statistics.
        sys.modules["openvino_telemetry"] = None
        import openvino

        core = openvino.Core()
        model = core.read_model(path)
        self.shape = [length.get_length() if length.is_static else None for length in model.input().partial_shape]
        # Where the processor has bfloat16, that is the default, and its results differ from the others'.
        settings = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
        self.model = core.compile_model(model, "CPU", {**settings, "NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": streams})
        self.local = threading.local()

    def run(self, outputs, batch):
        if not hasattr(self.local, "request"):
            self.local.request = self.model.create_infer_request()
        results = self.local.request.infer(batch, share_inputs=True)
        return [results[output] for output in outputs or [0]]


def respond(model, **arrays):
    outputs = [NumpyCodec.encode_output(name, array) for name, array in arrays.items()]
    return InferenceResponse(model_name=model.name, outputs=outputs)


class Affine(MLModel):
    async def load(self):
        self.session = open_session(self.settings.parameters.extra["model"])
        return True

    async def predict(self, payload):
        (y,) = self.session.run(None, {"x": NumpyCodec.decode_input(payload.inputs[0])})
        return respond(self, y=y)


class Faces(MLModel):
    async def load(self):
        extra = self.settings.parameters.extra
        self.detector, self.embedder = (
            OpenVinoModel(path, extra["threads"]) if extra["engine"] == "openvino" else OnnxRuntimeModel(path)
            for path in (extra["detector"], extra["embedder"])
        )
        self.heads = [f"{head}_{stride}" for stride in STRIDES for head in ("cls", "obj", "bbox", "kps")]
        # These libraries let go of the interpreter's lock, so threads use the cores that no worker has.
        self.threads = ThreadPoolExecutor(extra["threads"])
        return True

    async def predict(self, payload):
        return await asyncio.get_running_loop().run_in_executor(self.threads, self.recognise, payload.inputs[0].data[0])

    def recognise(self, file):
        image = cv2.imdecode(np.frombuffer(base64.b64decode(file), np.uint8), cv2.IMREAD_COLOR)
        boxes, scores, landmarks = self.detect(image)
        shape = self.embedder.shape
        template, mean, scale = EMBEDDERS[shape[-1]]
        crops = [align(image, points, np.array(template), shape[-1]) for points in landmarks]
        batch = cv2.dnn.blobFromImages(crops, 1 / scale, mean=mean, swapRB=True)
        parts = batch[:, None] if shape[0] == 1 else [batch]
        vectors = np.concatenate([self.embedder.run(None, part)[0] for part in parts])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return respond(self, boxes=boxes, scores=scores, landmarks=landmarks, embeddings=vectors)

    def detect(self, image):
        height, width = image.shape[:2]
        if height % 32 or width % 32:
            image = cv2.copyMakeBorder(image, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        heads = self.detector.run(self.heads, cv2.dnn.blobFromImage(image))
        levels = [decode(stride, image.shape[1], *heads[4 * i : 4 * i + 4]) for i, stride in enumerate(STRIDES)]
        boxes, scores, landmarks = (np.concatenate(part) for part in zip(*levels))
        kept = cv2.dnn.NMSBoxes(boxes, scores, MIN_SCORE, MAX_OVERLAP)
        return boxes[kept], scores[kept], landmarks[kept]


def decode(stride, width, classes, objects, boxes, points):
    scores = np.sqrt(classes * objects).ravel()
    cells = np.flatnonzero(scores >= MIN_SCORE)
    origins = np.stack(np.divmod(cells, width // stride)[::-1], axis=1)
    centres, sizes = (origins + boxes[0, cells, :2]) * stride, np.exp(boxes[0, cells, 2:]) * stride
    landmarks = (origins[:, None] + points[0, cells].reshape(-1, 5, 2)) * stride
    return np.hstack([centres - sizes / 2, sizes]), scores[cells], landmarks


def align(image, landmarks, template, side):
    """The least-squares similarity, with points as complex numbers."""
    points = landmarks[:, 0] + 1j * landmarks[:, 1]
    centred = points - points.mean()
    turn = np.vdot(centred, template) / np.vdot(centred, centred)
    shift = template.mean() - turn * points.mean()
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(image, matrix, (side, side))
