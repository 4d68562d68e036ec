title: Calling a traced tf.function
kind: benchmark
tags: [tf.function]
code: |
  import tensorflow as tf

  one = tf.ones([2])

  @tf.function
  def double(x):
      return x + x
benchmark: double(one)
checks:
  - close: {actual: double(one), reference: "[2, 2]"}
