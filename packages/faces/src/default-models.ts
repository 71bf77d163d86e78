import type { ModelConfig } from '@inferloom/core';
import { SFACE_8_BIT, SFACE_FLOAT } from './sface';

export const YUNET: ModelConfig = {
  source: 'hf:opencv/face_detection_yunet@3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx',
  sha256: '8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4',
};

export const SFACE: ModelConfig = {
  source:
    'hf:opencv/face_recognition_sface@3d7082438a6e4551e840c9b2bb60b71e8da4b524/face_recognition_sface_2021dec_int8bq.onnx',
  sha256: SFACE_8_BIT,
  quantisedFrom: SFACE_FLOAT,
};

export const LANDMARKER: ModelConfig = {
  source:
    'https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task',
  sha256: '64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff',
};
