"""Calls a server with the unmodified tritonclient, and prints what it saw: triton_client.py HTTP GRPC PHOTO…"""
import json
import sys

import numpy as np
import tritonclient.grpc
import tritonclient.http

PIPELINE = 'multiple_face_recognition'
OUTPUTS = ['confidence_levels', 'face_coordinates', 'face_images', 'face_tokens']


def survey(module, client, **as_json):
    def infer(path):
        photo = module.InferInput('input', [1], 'BYTES')
        photo.set_data_from_numpy(np.array([open(path, 'rb').read()], dtype=object))
        result = client.infer(PIPELINE, [photo])
        arrays = {name: result.as_numpy(name) for name in OUTPUTS}
        return {name: {'shape': array.shape, 'data': array.ravel().tolist()} for name, array in arrays.items()}

    return {
        'ready': [client.is_server_live(), client.is_server_ready(), client.is_model_ready(PIPELINE, '1')],
        'metadata': client.get_model_metadata('arc_face', **as_json),
        'photos': [infer(path) for path in sys.argv[3:]],
    }


http = tritonclient.http.InferenceServerClient(sys.argv[1], network_timeout=120)
grpc = tritonclient.grpc.InferenceServerClient(sys.argv[2])
json.dump([survey(tritonclient.http, http), survey(tritonclient.grpc, grpc, as_json=True)], sys.stdout)
