title: One epoch of Keras fit, 32 batches through two dense layers
kind: benchmark
tags: [keras]
devices: [cpu, gpu]
code: |
  import numpy as np
  import tensorflow as tf

  x = np.random.standard_normal((1024, 32)).astype("float32")
  y = x[:, :1] + 3
  model = tf.keras.Sequential([tf.keras.layers.Dense(64, "relu"), tf.keras.layers.Dense(1)])
  model.compile("sgd", "mse")
benchmark: model.fit(x, y, batch_size=32, verbose=0)
checks:
  - assert: np.mean((model(x).numpy() - y) ** 2) < 1
