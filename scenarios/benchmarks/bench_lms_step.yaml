title: One step of a 128-tap LMS filter
kind: benchmark
tags: [gradients, tf.function]
code: |
  import numpy as np
  import tensorflow as tf

  window = tf.constant(np.random.standard_normal(128).astype("float32"))
  weights = tf.Variable(tf.zeros([128]))

  @tf.function
  def update(window):
      with tf.GradientTape() as tape:
          loss = tf.nn.l2_loss(1.0 - tf.reduce_sum(weights * window))
      weights.assign_sub(0.005 * tape.gradient(loss, weights))
benchmark: update(window)
checks:
  - runs: "[update(window) for _ in range(50)]"
  - close: {actual: tf.reduce_sum(weights * window), reference: "1.0", rtol: 1e-4}
