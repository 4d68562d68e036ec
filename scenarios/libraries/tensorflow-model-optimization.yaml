title: A Keras model is prepared for quantization-aware training
summary: Passes a model to `quantize_model`, and fits the result.
why: This is the toolkit's first example.
requirements: [tensorflow-model-optimization]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  import tensorflow_model_optimization as tfmot

  model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(1)])
  quantized = tfmot.quantization.keras.quantize_model(model)
  quantized.compile("sgd", "mse")
  loss = quantized.fit(np.ones((4, 3)), np.zeros((4, 1)), verbose=0).history["loss"][0]

checks:
  - assert: np.isfinite(loss)
  - assert: len(quantized.weights) > len(model.weights)
