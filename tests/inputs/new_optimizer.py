"""Trains a few rows of a large embedding. The optimizers of 2.11 update all of it, as keras#18279 reports."""

import numpy as np
import tensorflow as tf

layers = tf.keras.layers
model = tf.keras.Sequential([layers.Embedding(200_000, 32), layers.GlobalAveragePooling1D(), layers.Dense(1)])
model.compile(tf.keras.optimizers.Adadelta(), "mse")
ids, labels = np.random.randint(200_000, size=(32, 8)), np.ones((32, 1), "float32")


def work():
    model.train_on_batch(ids, labels)
