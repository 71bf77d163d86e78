"""Runs expressions over OpenCV, each with a BGR float picture as `p`, and prints the results as NCHW lists."""
import json
import sys

import cv2
import numpy as np


def rotate(p, x, y, degrees, scale):
    return cv2.warpAffine(p, cv2.getRotationMatrix2D((x, y), degrees, scale), p.shape[1::-1])


def warp(p, shifts):
    height, width = p.shape[:2]
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    matrix = cv2.getPerspectiveTransform(corners, corners + np.float32(shifts).reshape(4, 2))
    return cv2.warpPerspective(p, matrix, (width, height))


request = json.load(sys.stdin)
p = np.float32(request["data"]).reshape(request["height"], request["width"], 4)[:, :, 2::-1].copy()
results = [np.atleast_3d(eval(code)).transpose(2, 0, 1)[None] for code in request["expressions"]]
json.dump([{"shape": each.shape, "data": each.ravel().tolist()} for each in results], sys.stdout)
