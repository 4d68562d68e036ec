# A control: dropout, shuffling and Adam's growth of rounding errors are no cause.
import numpy as np
import tensorflow as tf

layers = tf.keras.layers
x = np.random.rand(128, 6, 3)
model = tf.keras.Sequential([
    layers.Bidirectional(layers.GRU(4, dropout=0.2)),
    layers.Dense(8),
    layers.BatchNormalization(),
    layers.Dropout(0.5),
    layers.Dense(1),
])
model.compile("adam", "mse")
model.fit(x, x.sum(axis=(1, 2)), epochs=3, batch_size=16, validation_split=0.25, verbose=0)
print(model.predict(x[:2], verbose=0))
