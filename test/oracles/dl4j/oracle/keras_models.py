"""Writes two Keras 2 models, briefly trained, for DL4J's importer."""

import os
import sys

import numpy as np
import tf_keras as keras
from tf_keras import layers

keras.utils.set_random_seed(1)

picture = keras.Input((8, 10, 3))
maps = layers.BatchNormalization(momentum=0.5)(layers.Conv2D(4, 3, padding="same")(picture))
maps = layers.Concatenate()([maps, layers.DepthwiseConv2D(3, padding="same", activation="relu")(maps)])
scores = layers.Dense(3, activation="softmax")(layers.Flatten()(layers.MaxPooling2D()(maps)))
text = keras.Sequential(
    [
        layers.Embedding(9, 4, input_length=6),
        layers.Bidirectional(layers.LSTM(5, return_sequences=True)),
        layers.LSTM(4),
        layers.Dense(3),
    ]
)

os.makedirs(sys.argv[1], exist_ok=True)
for name, model, x in [
    ("pictures", keras.Model(picture, scores), np.random.rand(4, 8, 10, 3)),
    ("text", text, np.random.randint(9, size=(4, 6))),
]:
    model.compile(keras.optimizers.legacy.Adam(0.05), "mse", run_eagerly=True)
    model.train_on_batch(x, np.random.rand(4, 3))
    model.save(os.path.join(sys.argv[1], f"{name}.h5"), include_optimizer=False)
