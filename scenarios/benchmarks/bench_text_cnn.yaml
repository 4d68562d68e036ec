title: One training step of a small text CNN
kind: benchmark
tags: [keras, embedding]
devices: [cpu, gpu]
code: |
  import numpy as np
  import tensorflow as tf

  layers = tf.keras.layers
  model = tf.keras.Sequential(
      [layers.Embedding(1000, 64), layers.Conv1D(32, 5, activation="relu"), layers.GlobalMaxPooling1D(), layers.Dense(1)]
  )
  model.compile("adam", "mse")
  ids = np.random.randint(1000, size=(32, 100))
  labels = np.random.uniform(2, 3, (32, 1)).astype("float32")

  def loss():
      return np.mean((model(ids).numpy() - labels) ** 2)

  loss_at_start = loss()
benchmark: model.train_on_batch(ids, labels)
checks:
  - assert: loss() < loss_at_start
