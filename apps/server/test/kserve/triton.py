"""Calls a server with the unmodified tritonclient: triton.py HTTP_ADDRESS GRPC_ADDRESS TOKEN PHOTO BLANK."""
import base64
import json
import sys
import unittest
import urllib.request

import numpy as np
import tritonclient.grpc
import tritonclient.http
from numpy.testing import assert_array_equal
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

HTTP, GRPC, TOKEN, PHOTO, BLANK = sys.argv[1:]
HEADERS = {'authorization': f'Bearer {TOKEN}'}


def read(path):
    with open(path, 'rb') as file:
        return file.read()


def native_faces(photo):
    request = urllib.request.Request(f'http://{HTTP}/pipelines/faces/run', photo, HEADERS)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)['outputs']['faces']


class Cases:
    def setUp(self):
        self.client = self.api.InferenceServerClient(self.address)
        self.addCleanup(self.client.close)

    def infer(self, model, arrays, outputs=None, headers=HEADERS, **options):
        inputs = []
        for name, array in arrays.items():
            inputs.append(self.api.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)))
            inputs[-1].set_data_from_numpy(array, **self.form)
        asked = outputs and [self.api.InferRequestedOutput(name, **self.form) for name in outputs]
        # The client adds to the headers that it is given.
        return self.client.infer(model, inputs, outputs=asked, headers=dict(headers), **options)

    def photo(self, content):
        return {'image': np.array([content], dtype=object)}

    def refused(self, status, text, *arguments, **options):
        with self.assertRaises(InferenceServerException) as caught:
            self.infer(*arguments, **options)
        self.assertEqual(caught.exception.status(), self.statuses[status])
        self.assertIn(text, caught.exception.message())

    def test_health_needs_no_token(self):
        self.assertTrue(self.client.is_server_live())
        self.assertTrue(self.client.is_server_ready())

    def test_metadata(self):
        server = self.client.get_server_metadata(headers=HEADERS, **self.as_json)
        self.assertEqual((server['name'], server['extensions']), ('inferloom', ['binary_tensor_data']))
        self.assertTrue(self.client.is_model_ready('tiny.affine', '1', headers=HEADERS))
        model = self.client.get_model_metadata('affine', headers=HEADERS, **self.as_json)
        self.assertEqual((model['versions'], model['platform']), (['1'], 'inferloom_cpu'))
        [port] = model['inputs']
        self.assertEqual((port['name'], port['datatype'], [int(side) for side in port['shape']]), ('x', 'FP32', [-1, 3]))

    def test_a_pipeline_and_its_model(self):
        for rows in (2, 0, 300):
            x = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
            for name in ('tiny', 'tiny.affine', 'affine'):
                y = self.infer(name, {'x': x}, ['y'], model_version='1').as_numpy('y')
                assert_array_equal(y, 2 * x + 1, strict=True)

    def test_every_datatype(self):
        arrays = [np.array([[np.iinfo(kind).min, np.iinfo(kind).max]], kind) for kind in 'bhiqBHIQ']
        arrays += [np.array([0.1, -65504], kind) for kind in 'efd'] + [np.array([True, False])]
        for array in arrays:
            if array.dtype != np.float16 or self.form != {'binary_data': False}:
                echoed = self.infer('echo', {'tensor': array}, ['tensor']).as_numpy('tensor')
                assert_array_equal(echoed, array, strict=True)

    def test_int64_is_exact(self):
        x = np.array([2**53 + 1, -(2**63)])
        assert_array_equal(self.infer('tiny.int64', {'x': x}, ['y']).as_numpy('y'), x, strict=True)

    def test_texts(self):
        texts = ['', 'Zoë', '../a.jpg']
        y = self.infer('tiny.string', {'x': np.array([text.encode() for text in texts], object)}, ['y']).as_numpy('y')
        self.assertEqual([text if isinstance(text, str) else text.decode() for text in y], texts)

    def test_compression(self):
        x = np.ones((20000, 3), np.float32)
        for algorithm in ('gzip', 'deflate'):
            result = self.infer('affine', {'x': x}, ['y'], **dict.fromkeys(self.compression, algorithm))
            assert_array_equal(result.as_numpy('y'), 3 * x)

    def test_faces_equal_the_native_route(self):
        faces = native_faces(read(PHOTO))
        self.assertGreater(len(faces), 1)
        names = [f'faces.{name}' for name in ('box', 'score', 'landmarks', 'embedding', 'quality.flags')]
        box, score, landmarks, embedding, flags = map(self.infer('faces', self.photo(read(PHOTO)), names).as_numpy, names)
        assert_array_equal(box, [[face['box'][key] for key in ('x', 'y', 'width', 'height')] for face in faces])
        assert_array_equal(score, [face['score'] for face in faces])
        assert_array_equal(landmarks, [[[point['x'], point['y']] for point in face['landmarks']] for face in faces])
        assert_array_equal(embedding, np.array([face['embedding'] for face in faces], np.float32), strict=True)
        self.assertEqual([json.loads(text) for text in flags], [face['quality']['flags'] for face in faces])

    def test_no_face_gives_empty_outputs_of_the_stated_types_and_ranks(self):
        ports = self.client.get_model_metadata('faces', headers=HEADERS, **self.as_json)['outputs']
        result = self.infer('faces', self.photo(read(BLANK)))
        self.assertGreater(len(ports), 5)
        for port, output in zip(ports, result.get_response(**self.as_json)['outputs'], strict=True):
            array = result.as_numpy(port['name'])
            self.assertEqual((len(array), array.ndim), (0, len(port['shape'])), port['name'])
            self.assertEqual(output['datatype'], port['datatype'])

    def test_refusals(self):
        x = {'x': np.ones((1, 3), np.float32)}
        self.refused(0, 'needs a token', 'affine', x, headers={})
        self.refused(1, 'Did you mean "affine"?', 'afine', x)
        self.refused(1, 'no version 2', 'affine', x, model_version='2')
        self.refused(2, 'float32 [?,3]', 'affine', {'x': np.ones((1, 4), np.float32)})
        self.refused(2, 'no output "z"', 'affine', x, ['z'])


class Binary(Cases, unittest.TestCase):
    api, address, form, as_json = tritonclient.http, HTTP, {'binary_data': True}, {}
    statuses = ['401', '404', '400']
    compression = ['request_compression_algorithm', 'response_compression_algorithm']


class Json(Binary):
    form = {'binary_data': False}

    def photo(self, content):
        return super().photo(base64.b64encode(content))


class Grpc(Cases, unittest.TestCase):
    api, address, form, as_json = tritonclient.grpc, GRPC, {}, {'as_json': True}
    statuses = [f'StatusCode.{name}' for name in ('UNAUTHENTICATED', 'NOT_FOUND', 'INVALID_ARGUMENT')]
    compression = ['compression_algorithm']


unittest.main(argv=sys.argv[:1])
