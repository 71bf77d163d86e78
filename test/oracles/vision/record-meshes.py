"""Records what MediaPipe's face landmarker gives, for mesh.test.ts.

Needs mediapipe and the evaluation data. Run: python test/oracles/vision/record-meshes.py
That library may report its use to Google, so run it with no network.
"""
import json
import os
from pathlib import Path

import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision
from PIL import Image

HERE = Path(__file__).parent
DATA = Path(os.environ.get("INFERLOOM_DATA", HERE / "../../../../shared/data"))
PHOTOS = [
    "crews/people/catherine_coleman/portrait.jpg",
    "crews/people/john_herrington/candid.jpg",
    "crews/people/peggy_whitson/candid.jpg",
    "crews/people/stephanie_wilson/portrait.jpg",
    "crews/people/yuri_gidzenko/portrait.jpg",
    "lfw/images/Tom_Ridge/Tom_Ridge_0008.jpg",
]
TURNS = "video/head-pose-face-detection-female-and-male.gif"
FRAMES = [0, 4, 8, 16, 32, 48]
# Spread over the face, and ending on an iris.
POINTS = range(1, 478, 17)


def record(landmarker, file, frame=0, is_square=False, points=POINTS):
    picture = Image.open(DATA / file)
    picture.seek(frame)
    picture = picture.convert("RGB")
    if is_square:
        picture = picture.crop((0, 0, max(picture.size), max(picture.size)))
    width, height = picture.size
    result = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, np.array(picture)))
    faces = [
        {
            "mesh": {i: [round(v, 3) for v in (mesh[i].x * width, mesh[i].y * height, mesh[i].z * width)] for i in points},
            "matrix": [round(value, 4) for value in matrix.T.flatten().tolist()],
            "expressions": [round(shape.score, 3) for shape in shapes],
        }
        for mesh, shapes, matrix in zip(
            result.face_landmarks, result.face_blendshapes, result.facial_transformation_matrixes
        )
    ]
    names = [shape.category_name for shape in result.face_blendshapes[0]]
    return {"file": file, "frame": frame, "width": width, "height": height, "faces": faces}, names


options = vision.FaceLandmarkerOptions(
    BaseOptions(model_asset_path=str(DATA / "models/face_landmarker.task")),
    num_faces=4,
    output_face_blendshapes=True,
    output_facial_transformation_matrixes=True,
)
with vision.FaceLandmarker.create_from_options(options) as landmarker:
    whole, names = record(landmarker, PHOTOS[1], points=range(478))
    recorded = {
        "mediapipe": mp.__version__,
        "names": names,
        "whole": whole,
        "photos": [record(landmarker, file)[0] for file in PHOTOS],
        "turns": [record(landmarker, TURNS, frame)[0] for frame in FRAMES],
        # MediaPipe scales a tilted face's depths by the picture's proportions, which is no fault in a square.
        "squares": [record(landmarker, TURNS, frame, is_square=True)[0] for frame in FRAMES[::2]],
    }
lines = [json.dumps([name, value], separators=(",", ":")) for name, value in recorded.items()]
(HERE / "recorded/meshes.jsonl").write_text("\n".join(lines) + "\n")
