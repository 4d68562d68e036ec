title: A step of each of two optimizers, on their own variables
kind: benchmark
tags: [keras, optimizer]
code: |
  import numpy as np
  import tensorflow as tf

  x = tf.constant(np.random.standard_normal((64, 32)).astype("float32"))
  first, second = tf.keras.layers.Dense(32), tf.keras.layers.Dense(1)
  second(first(x))

  def step_for(layer):
      optimizer = tf.keras.optimizers.Adam(1e-5)

      @tf.function
      def step():
          with tf.GradientTape() as tape:
              loss = tf.reduce_mean((second(first(x)) - 100) ** 2)
          optimizer.apply_gradients(zip(tape.gradient(loss, layer.trainable_weights), layer.trainable_weights))

      return step

  train_first, train_second = step_for(first), step_for(second)
benchmark: (train_first(), train_second())
checks:
  - variables: {during: train_first(), changed: first.weights, unchanged: second.weights}
