title: A model from TensorFlow Hub is a layer of a Keras model
summary: Wraps a SavedModel in `hub.KerasLayer`, and trains a new head on it. A local folder stands for the download.
why: This is transfer learning, as Hub's own guide does it.
# It imports pkg_resources, which setuptools has dropped.
requirements: [tensorflow-hub, setuptools<81]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  import tensorflow_hub as hub

  encoder = tf.Module()
  encoder.gain = tf.Variable(2.0)
  encoder.__call__ = tf.function(lambda x: x * encoder.gain, input_signature=[tf.TensorSpec([None, 3])])
  tf.saved_model.save(encoder, "encoder")

  model = tf.keras.Sequential([tf.keras.Input([3]), hub.KerasLayer("encoder"), tf.keras.layers.Dense(1)])
  model.compile("sgd", "mse")
  rows = np.ones((4, 3), "float32")
  model.fit(rows, np.zeros((4, 1)), verbose=0)
  kernel, bias = model.layers[-1].get_weights()

checks:
  - assert: np.allclose(model(rows), 2 * rows @ kernel + bias, atol=1e-4)
