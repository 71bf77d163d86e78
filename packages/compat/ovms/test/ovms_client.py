"""Calls a server with the unmodified ovmsclient, and prints what it saw: ovms_client.py HTTP GRPC PHOTO…"""
import json
import sys

import numpy as np
import ovmsclient

PIPELINE = 'multiple_face_recognition'


def refusal(call, *args):
    try:
        call(*args)
    except Exception as error:
        return f'{type(error).__name__}: {error}'


def survey(client):
    def predict(value):
        outputs = client.predict({'input': value}, PIPELINE, timeout=120)
        return {name: {'shape': array.shape, 'data': array.ravel().tolist()} for name, array in outputs.items()}

    return {
        'status': client.get_model_status(PIPELINE),
        'metadata': client.get_model_metadata(PIPELINE),
        'photos': [predict(open(path, 'rb').read()) for path in sys.argv[3:]],
        'black': predict(np.zeros((1, 300, 300, 3), np.float32))['face_tokens']['data'],
        'model': client.predict({'input.1': np.zeros((1, 112, 112, 3), np.float32)}, 'arc_face', 1, 120).shape,
        'unknown': refusal(client.get_model_status, 'nothing'),
        'misshapen': refusal(client.predict, {'input': np.zeros((1, 2), np.float32)}, PIPELINE),
    }


json.dump([survey(ovmsclient.make_http_client(sys.argv[1])), survey(ovmsclient.make_grpc_client(sys.argv[2]))], sys.stdout)
