title: tf2onnx converts a Keras model
summary: Converts a Sequential model with `from_keras`, and looks for its kernel in the ONNX graph.
why: This is the call that the converter's README shows.
requirements:
  - tf2onnx
  # Later versions need a newer ml_dtypes than these releases allow.
  - {install: onnx<1.18, releases: "<2.19"}
timeout: 300

code: |
  import numpy as np
  import onnx
  import tensorflow as tf
  import tf2onnx

  model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(2, "relu")])
  converted, _ = tf2onnx.convert.from_keras(model, [tf.TensorSpec([None, 3], name="x")], opset=13)
  onnx.checker.check_model(converted)
  constants = [onnx.numpy_helper.to_array(tensor) for tensor in converted.graph.initializer]

checks:
  - assert: any(np.array_equal(constant, model.get_weights()[0]) for constant in constants)
