"""Usage: make.py FOLDER [CASE...]. Makes a folder in FOLDER for each case, or for those named.

The cases in recorded/ were made so, less their fingerprint.pb.
"""

import gc
import os
import shutil
import sys
from pathlib import Path

# Little of what TensorFlow makes is garbage, and it is slow to search.
gc.disable()

import networks
import operators
from networks import keras, tf_keras

CASES = {**networks.CASES, **operators.CASES}
folder, *names = sys.argv[1:]
for name in names or CASES:
    keras.utils.set_random_seed(1)
    tf_keras.utils.set_random_seed(1)
    shutil.rmtree(Path(folder, name), ignore_errors=True)
    CASES[name](Path(folder, name))
# Taking the graphs apart would take seconds.
os._exit(0)
