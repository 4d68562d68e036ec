title: A Keras model trains with an optimizer and a metric from TensorFlow Addons
summary: Compiles a classifier with `RectifiedAdam` and `F1Score`, and fits it.
why: Optimizers and metrics are what most projects take from Addons.
requirements: [tensorflow-addons]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  import tensorflow_addons as tfa

  model = tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(2, "softmax")])
  score = tfa.metrics.F1Score(2, average="macro")
  model.compile(tfa.optimizers.RectifiedAdam(0.1), "categorical_crossentropy", metrics=[score])
  rows = np.eye(2, dtype="float32")
  history = model.fit(rows, rows, epochs=2, verbose=0).history

checks:
  - assert: history["loss"][1] < history["loss"][0]
  - assert: 0 <= history["f1_score"][1] <= 1
