title: Converting a Keras model to TFLite aborts
summary: "`from_keras_model(model).convert()` ends the process with `LLVM ERROR: Failed to infer result type(s).`"
why: The converter documents Keras models as its input, and a model that it cannot take should raise an error.
source:
  - https://github.com/tensorflow/tensorflow/issues/63987
  - https://github.com/tensorflow/tensorflow/issues/69237
apis: [tf.lite.TFLiteConverter.from_keras_model]
claim: {text: "works on 2.15.0, and aborts on 2.16.1.", good: 2.15.0, bad: 2.16.1}

code: |
  import tensorflow as tf

  layers = tf.keras.layers
  net = tf.keras.Sequential([tf.keras.Input((12, 12, 1)), layers.Conv2D(3, 3), layers.Flatten(), layers.Dense(2)])

checks:
  - assert: len(tf.lite.TFLiteConverter.from_keras_model(net).convert()) > 0
